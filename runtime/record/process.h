// The process's side of a recording session: which run it is in, and how that run ends.
#pragma once

#include "runtime/record/ring_writer.h"

#include <span>

namespace tacit::runtime {

/// Maps the session that the environment names. Returns whether there is one.
bool join_session();

/// Null unless it has been joined.
inline constinit abi::Session* session = nullptr;
/// The run that samples go to now.
inline constinit std::atomic<uint32_t> current_run = 0;
/// Streams with later numbers were opened since that run began.
inline constinit std::atomic<uint32_t> last_stream_before_run = 0;
/// Whether the run may have several threads or processes, whose records then need a clock.
inline constinit std::atomic<bool> concurrent = false;
/// Whether an open call may have begun in another run, or in one that tacit has put away.
inline constinit std::atomic<bool> has_other_runs = false;

/// Its words, each with a null after it.
std::span<const char> command_of_process();

RingOwner ring_owner();
/// Hears of each call of begin_run, with or without a session.
inline constinit void (*run_listener)(const char* name) = nullptr;
/// Begins a run of that name or, given null, goes back to the process's own run.
void begin_run(const char* name);
/// Ends the run. If `tacit check` is watching and the run broke the spec, returns its report, which
/// is valid until the next call. Otherwise null.
const char* check_run();
/// Writes the run's name, command, build and input, as the `begin` record holds them.
uint8_t* describe_run(const RingOwner& owner, uint8_t* out);

} // namespace tacit::runtime
