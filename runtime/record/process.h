// The process's side of a recording session: which run it is in, and how that run ends.
#pragma once

#include "runtime/record/ring_writer.h"

namespace tacit::runtime {

/// Maps the session that the environment names. Null if there is none.
abi::Session* join_session();

/// The run that samples go to now.
extern std::atomic<uint32_t> current_run;
/// Whether the run may have several threads or processes, whose records then need a clock.
extern std::atomic<bool> concurrent;

RingOwner ring_owner();
/// Begins a run of that name or, given null, goes back to the process's own run.
void begin_run(const char* name);
/// Ends the run. If `tacit check` is watching and the run broke the spec, returns its report, which
/// is valid until the next call. Otherwise null.
const char* check_run();
/// Writes the run's name, command, build and input, as the `begin` record holds them.
uint8_t* describe_run(const RingOwner& owner, uint8_t* out);

} // namespace tacit::runtime
