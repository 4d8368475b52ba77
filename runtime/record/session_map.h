// Maps the session's shared memory. Its rings take gigabytes of address space, which would count
// against a limit of the program's own, so a process maps only those that it writes to.
#pragma once

#include "abi/wire.h"

namespace tacit::runtime {

struct Membership {
  abi::Session* session = nullptr; ///< its `data` must be reached through `ring_data`
  uint32_t image = 0;              ///< a new run, for the program that this process executes
};

/// `name` is the value of abi::session_variable. The session is null if it cannot be used.
Membership map_session(const char* name);

/// Null if there is no room for it.
abi::RingData* ring_data(abi::Session& session, uint32_t index);

/// Null if there is no room to map them.
abi::Choices* choices_of(abi::Session& session);

} // namespace tacit::runtime
