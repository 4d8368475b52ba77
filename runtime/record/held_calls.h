// Keeps the calls that can teach nothing in the program.
//
// Once a function has been called often in a run, each entry is *held* in the thread's backlog, and
// nothing is written to the ring. If the exit then has the key of an earlier call, it is counted.
// Any record that names a caller first sends the held calls, so tacit knows the callers of all that
// it sees. If the thread ends first, tacit takes them from the backlog.
#pragma once

#include "runtime/record/stream.h"

#include <limits>

namespace tacit::runtime {

/// Uses reach tacit in order, so those of the backlog go before any that a record implies. A held
/// call only needs room for its own.
inline void flush_uses_if_due(Stream& stream, bool is_held) {
  if (stream.use_count() > (is_held ? abi::Backlog::max_uses - abi::CallShape::max_objects : 0)) {
    stream.send_uses();
  }
}

/// For Stream::Sent::sites. It is 0 for a site that has no bit.
inline uint16_t site_bit(uint32_t site) {
  return site < std::numeric_limits<uint16_t>::digits ? static_cast<uint16_t>(1U << site) : 0;
}

inline bool can_hold(Stream& stream) {
  return stream.open_calls().has_room() && stream.held_bytes() <= abi::max_held_bytes;
}

/// Reads the values and notes the objects of the call on top, which is about to be held.
TACIT_PROBE void read_held_entry(Stream& stream, const abi::CallShape& shape, abi::PlainCall& held,
                                 const void* frame);
/// Reads the exit of the held call on top. Returns false if it must be sent.
TACIT_PROBE bool count_held_exit(Stream& stream, abi::PlainCall& held, const abi::Position* frame);

/// `line` is as abi::CallSite has it.
[[gnu::always_inline]] inline abi::Call hold_entry(Stream& stream, const Stream::Sent& sent,
                                                   const void* frame, uint32_t line) {
  OpenCalls& open = stream.open_calls();
  const uint32_t place = stream.held_bytes();
  abi::PlainCall& held = stream.held_at(place);
  held.id = stream.count_held_call();
  held.bytes = sizeof held;
  held.function = sent.number;
  held.line = open.call_from(line);
  OpenCalls::Call& call = open.push(held.id, sent.number);
  call.sent = &sent;
  call.place = place;
  if (sent.is_bare) {
    held.due = 0;
    call.gaps = 0;
  } else {
    read_held_entry(stream, *sent.shape, held, frame);
  }
  stream.hold_up_to(place + held.stride());
  return call.id;
}

/// Ends the call on top, which is held, unless it must be sent.
[[gnu::always_inline]] inline bool take_back(Stream& stream, const abi::Position* frame) {
  const OpenCalls::Call& call = *stream.open_calls().top();
  const bool is_of_no_interest =
      call.sent->is_bare && (call.sent->sites & site_bit(frame->site)) != 0;
  if (!is_of_no_interest && !count_held_exit(stream, stream.held_at(call.place), frame)) {
    return false;
  }
  stream.hold_up_to(call.place);
  stream.open_calls().pop();
  return true;
}

} // namespace tacit::runtime
