// Makes code that is already loaded call other functions than the dynamic linker chose for it.
#pragma once

#include <cstdint>
#include <span>

namespace tacit::runtime {

struct Redirection {
  const char* name;
  uintptr_t from; ///< a reference that was bound to anything else is left alone
  uintptr_t to;
};

/// Does nothing if no library was loaded since the last call.
void redirect_calls(std::span<const Redirection> redirections);

} // namespace tacit::runtime
