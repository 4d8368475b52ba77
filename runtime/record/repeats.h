// Keeps the calls that can teach nothing in the program.
//
// Once a function has been called often, each entry is held at the ring's head, unpublished. If the
// exit then completes a call that tacit has had, both are taken back and the call is counted.
// Anything else that is sent publishes the held entries before it, so tacit knows the callers of
// all that it sees. If the thread ends first, tacit takes them from the ring.
#pragma once

#include "runtime/record/call_hash.h"
#include "runtime/record/rows.h"

#include <limits>

namespace tacit::runtime {

/// Control is in that call again. tacit ignores one of an earlier run, and so does this.
inline void return_to_caller(Stream& stream, abi::Call id) {
  if (abi::stream_of(id) > last_stream_before_run.load(std::memory_order_relaxed) ||
      stream.open_calls().has(id)) {
    stream.open_calls().return_to(id);
  }
}

/// Uses reach tacit in order, so those of the backlog go before any that a record implies. A held
/// call only needs room for its own.
inline void flush_uses_if_due(Stream& stream, bool is_held) {
  if (stream.use_count() > (is_held ? abi::Backlog::max_uses - abi::RowShape::max_objects : 0)) {
    stream.send_uses();
  }
}

/// For Stream::Sent::sites. It is 0 for a site that has no bit.
inline uint16_t site_bit(uint32_t site) {
  return site < std::numeric_limits<uint16_t>::digits ? static_cast<uint16_t>(1U << site) : 0;
}

inline uint64_t word_at(const uint8_t* row, uint16_t slot) {
  return load<uint64_t>(row + slot * sizeof(uint64_t));
}

/// Of an object of the call on top.
inline void add_use(Stream& stream, uint8_t object, uint64_t pointer, abi::Use::Kind kind) {
  const OpenCalls::Call& call = *stream.open_calls().top();
  const OpenCalls::Call* caller = stream.open_calls().caller();
  stream.add_use({.pointer = pointer,
                  .call = call.id,
                  .function = call.function,
                  .caller = caller == nullptr ? 0 : caller->function + 1,
                  .line = caller == nullptr ? 0 : caller->line,
                  .object = object,
                  .kind = kind});
}

/// Notes the objects of the call on top. If it is held, tacit cannot say which of them are due.
[[gnu::always_inline]] inline void add_objects(Stream& stream, const abi::RowShape& shape,
                                               const uint8_t* row) {
  OpenCalls& open = stream.open_calls();
  OpenCalls::Call& call = *open.top();
  for (uint8_t i = 0; i < shape.object_count; ++i) {
    const abi::RowShape::Object& object = shape.objects[i];
    const bool is_given = object.address != abi::RowShape::none;
    const uint64_t address = is_given ? word_at(row, object.address) : OpenCalls::unborn;
    open.add_object(object.type, address);
    if (!call.is_held || (is_given && open.is_in_use(object.type, address))) {
      continue;
    }
    call.due |= 1U << i;
    if (is_given && object.is_watched) {
      add_use(stream, i, address,
              open.is_in_use(object.type, OpenCalls::unborn) ? abi::Use::Kind::applied_within_maker
                                                             : abi::Use::Kind::applied);
    }
  }
}

/// Records the entry of a function that has a RowShape. `line` is as abi::CallSite has it.
[[gnu::always_inline]] inline abi::Call
enter_plain(Stream& stream, Stream::Sent& sent, const void* frame, uint32_t line, bool may_hold) {
  const abi::RowShape& shape = *sent.shape;
  OpenCalls& open = stream.open_calls();
  RingWriter& ring = stream.ring();
  const bool is_hot = sent.calls == shape.calls_in_full;
  sent.calls += is_hot ? 0 : 1;
  sent.is_silent = is_hot && shape.may_be_silent;
  const bool is_held = is_hot && may_hold && open.has_room();
  if (shape.is_watched) {
    flush_uses_if_due(stream, is_held);
  }
  // The call that last gave the line may have been taken back.
  OpenCalls::Call* caller = open.has_room() ? open.top() : nullptr;
  if (caller != nullptr) {
    line = caller->line = line != 0 ? line : caller->line;
  }

  const std::span<const abi::Step> steps = abi::steps_of(sent.function, abi::entry_probe);
  uint8_t* out = begin_record(stream, sent, steps);
  if (out == nullptr) {
    return 0;
  }
  const abi::Call written_before = stream.latest_written();
  out = abi::put_head(stream.count_call(out, is_held), abi::Record::entry, sent.number);
  uint8_t* const row = base::put_varint(out, line);
  uint8_t* const end = write_plain_row(stream, sent, steps, frame, row, shape.entry.words);
  if (!open.has_room()) [[unlikely]] {
    ring.commit(end);
    return stream.latest_call();
  }
  OpenCalls::Call& call = open.push(stream.latest_call(), sent.number);
  call.is_held = is_held;
  add_objects(stream, shape, row);
  if (!is_held) {
    ring.commit(end);
    return call.id;
  }
  call.written_before = written_before;
  call.row_bytes = static_cast<uint32_t>(end - row);
  call.begin = ring.end();
  ring.hold(end);
  call.end = ring.end();
  return call.id;
}

/// Whether the call, whose exit has that row, was counted.
[[gnu::always_inline]] inline bool count_repeat(Stream& stream, const Stream::Sent& sent,
                                                const OpenCalls::Call& call, uint32_t site,
                                                std::span<const uint8_t> exit) {
  RingWriter& ring = stream.ring();
  if (!call.is_held || ring.is_published(call.begin) || call.end != ring.end()) {
    return false;
  }
  const std::span entry(ring.at(call.end - call.row_bytes), call.row_bytes);
  const abi::RepeatedCall head{
      .function = sent.number, .due = call.due, .site = static_cast<uint16_t>(site)};
  const uint64_t seed = uint64_t{head.function} << 32U | uint64_t{head.due} << 16U | head.site;
  const uint64_t hash = hash_call(seed, *sent.function, *sent.shape, entry, exit);
  return hash != unhashable && stream.counts().count({hash, head, entry, exit}, ring);
}

inline void add_returned_uses(Stream& stream, const abi::RowShape& shape, const uint8_t* row) {
  for (uint8_t i = 0; i < shape.object_count; ++i) {
    if (const abi::RowShape::Object& object = shape.objects[i];
        object.is_watched && object.result != abi::RowShape::none) {
      add_use(stream, i, word_at(row, object.result), abi::Use::Kind::returned);
    }
  }
}

/// Records the exit of a function that has a RowShape, or takes its entry back.
[[gnu::always_inline]] inline void leave_plain(Stream& stream, Stream::Sent& sent,
                                               const abi::Position* frame) {
  const abi::RowShape& shape = *sent.shape;
  sent.sites |= site_bit(frame->site);
  const OpenCalls::Call* call = stream.open_calls().return_to(frame->call);
  const std::span<const abi::Step> steps = abi::steps_of(sent.function, abi::exit_probe);
  for (bool may_count = call != nullptr && call->is_held;; may_count = false) {
    if (shape.returns_watched) {
      flush_uses_if_due(stream, may_count);
    }
    if (!may_count) {
      stream.send_gap();
    }
    const uint64_t distance = stream.distance_to(frame->call);
    uint8_t* out = begin_record(stream, sent, steps);
    if (out == nullptr) {
      break;
    }
    out = base::put_varint(abi::put_head(out, abi::Record::exit, sent.number), distance);
    uint8_t* const row = base::put_varint(out, frame->site);
    uint8_t* const end = write_plain_row(stream, sent, steps, frame, row, shape.exit.words);
    if (may_count && count_repeat(stream, sent, *call, frame->site, {row, end})) {
      stream.take_back(*call);
      if (shape.returns_watched) {
        add_returned_uses(stream, shape, row);
      }
      break;
    }
    // Otherwise the record is written again, after the uses.
    if (!shape.returns_watched || stream.use_count() == 0) {
      stream.ring().commit(end);
      if (stream.counts().is_full()) [[unlikely]] {
        stream.counts().send(stream.ring());
      }
      break;
    }
  }
  if (call != nullptr) {
    stream.open_calls().pop();
  }
}

} // namespace tacit::runtime
