// Each thread builds its records in a ring of its own, so the hot path takes no lock and allocates
// nothing. A call holds its own number, and its later records name it, so calls need not nest.
//
// A type's invariants are not due while an outer call works on the same object, and tacit cannot
// see a call that sampling left out. So the thread notes the types of those until they end, and
// casts doubt on the recorded calls within them that have an object of such a type.
#include "runtime/record/calls.h"

#include "runtime/objects/work.h"
#include "runtime/record/held_calls.h"
#include "runtime/record/lanes.h"
#include "runtime/record/objects.h"
#include "runtime/record/rows.h"

#include <algorithm>
#include <utility>

namespace tacit::runtime {
namespace {

using abi::Record;

/// Such a call's other bits are the types that were hidden before it.
constexpr abi::Call left_out_bit = abi::Call{1} << abi::type_bits;
constexpr abi::Types all_types = left_out_bit - 1;

struct Local {
  abi::CallSite site;
  abi::Types hidden;      ///< of the open calls that sampling left out
  abi::Call hidden_since; ///< the latest call before the outermost of those
};

[[gnu::tls_model("initial-exec")]] constinit thread_local Local local{};

bool is_left_out(abi::Call call) {
  return (call & left_out_bit) != 0;
}

/// Only a call that hides another type needs to report its end.
abi::Call leave_out(const Stream& stream, abi::Types types) {
  const abi::Types before = local.hidden;
  if ((types & ~before) == 0) {
    return 0;
  }
  local.hidden_since = before == 0 ? stream.latest_call() : local.hidden_since;
  local.hidden = before | types;
  return left_out_bit | before;
}

/// Control is in `call` again, so all that began within it has ended, if only by longjmp.
void come_back_to(abi::Call call) {
  local.site.line = 0;
  if (call <= local.hidden_since) {
    local.hidden = 0;
  }
}

[[gnu::cold]] void cast_doubt(Lane& lane, abi::Types types) {
  if ((local.hidden & types) != 0) {
    lane.stream.send_notice(abi::Notice::doubt, abi::Doubt::sampled_out);
    return;
  }
  for (const Lane* other = first_lane; other != nullptr; other = other->next) {
    if (other != &lane && other->holder != 0 && (other->types & types) != 0) {
      lane.stream.send_notice(abi::Notice::doubt, abi::Doubt::interrupted);
      return;
    }
  }
}

/// Notes a call that has just been sent with that row, so that those within it can be held.
void add_open_call(Stream& stream, const Stream::Sent& sent, const uint8_t* row) {
  OpenCalls& open = stream.open_calls();
  if (sent.shape == nullptr) {
    open.lose_track();
  } else if (open.has_room()) {
    open.push(stream.latest_call(), sent.number);
    for (const auto& object : std::span(sent.shape->objects).first(sent.shape->object_count)) {
      open.add_object(object.type, object.address == abi::CallShape::none
                                       ? OpenCalls::unborn
                                       : load<uint64_t>(row + object.address * sizeof(uint64_t)));
    }
  }
}

[[gnu::always_inline]] inline abi::Call send_entry(Stream& stream, const Stream::Sent& sent,
                                                   const void* frame, uint32_t line) {
  if (sent.shape == nullptr || sent.shape->is_watched) {
    flush_uses_if_due(stream, /*is_held=*/false);
  }
  // The call that last gave the line may have been taken back.
  line = stream.open_calls().has_room() ? stream.open_calls().call_from(line) : line;
  const std::span<const abi::Step> steps = abi::steps_of(sent.function, abi::entry_probe);
  uint8_t* out = begin_record(stream, sent, steps);
  if (out == nullptr) {
    return 0;
  }
  out = base::put_varint(abi::put_head(stream.count_call(out), Record::entry, sent.number), line);
  uint8_t* const end = write_values(stream, sent, steps, frame, out);
  add_open_call(stream, sent, out);
  stream.ring().commit(end);
  return stream.latest_call();
}

[[gnu::noinline]] TACIT_PROBE abi::Call record_entry(abi::Callee& callee, const void* frame) {
  if (probes_are_muted.load(std::memory_order_relaxed)) {
    return 0;
  }
  Mark mark;
  const Lease lease(mark);
  Stream* stream = lease.stream();
  Stream::Sent* sent =
      stream == nullptr ? nullptr : stream->introduce(callee.function, callee.number);
  if (sent == nullptr) {
    return 0;
  }
  if (stream->leaves_out(*sent)) {
    return leave_out(*stream, callee.types);
  }
  Lane& lane = *lease.lane();
  const bool is_in_handler = &lane != first_lane;
  lane.types |= callee.types;
  if (local.hidden != 0 || is_in_handler) {
    cast_doubt(lane, callee.types);
  }
  // A handler's call is not the one that the line was noted for.
  const uint32_t line = is_in_handler ? 0 : std::exchange(local.site.line, 0);
  if (line != 0) {
    stream->return_to(local.site.caller);
  }
  if (sent->shape != nullptr && sent->calls < sent->shape->calls_in_full) {
    ++sent->calls;
  } else if (sent->shape != nullptr && sent->calls != UINT32_MAX && !is_in_handler &&
             stream->open_calls().has_room()) {
    sent->hot_generation = sent->generation;
    if (!can_hold(*stream)) {
      stream->send_held();
    }
    return hold_entry(*stream, *sent, frame, line);
  }
  return send_entry(*stream, *sent, frame, line);
}

/// The usual way of a function that is called often. Returns 0 if anything is out of the ordinary.
[[gnu::always_inline]] inline abi::Call try_to_hold(const abi::Callee& callee, const void* frame) {
  Lane* lane = first_lane;
  Mark mark = intact_mark;
  if (lane == nullptr || lane->stream.find_hot(callee.number) == nullptr || !lane->take(&mark)) {
    return 0;
  }
  Stream& stream = lane->stream;
  const Stream::Sent* sent = stream.find_hot(callee.number); // a handler may have begun a run
  const uint32_t line = local.site.line;
  abi::Call call = 0;
  if (sent != nullptr && (line == 0 || stream.open_calls().is_on_top(local.site.caller)) &&
      can_hold(stream) && !probes_are_muted.load(std::memory_order_relaxed)) [[likely]] {
    local.site.line = 0;
    call = hold_entry(stream, *sent, frame, line);
  }
  lane->release(&mark);
  return call;
}

/// Ends a call that is held, unless it must be sent.
[[gnu::always_inline]] inline bool try_to_take_back(const abi::Position* frame) {
  Lane* lane = first_lane;
  Mark mark = intact_mark;
  if (lane == nullptr || !lane->stream.open_calls().is_on_top(frame->call) || !lane->take(&mark)) {
    return false;
  }
  Stream& stream = lane->stream;
  const bool is_taken_back = stream.is_in_current_run() &&
                             stream.open_calls().is_on_top(frame->call) &&
                             stream.held_bytes() != 0 && take_back(stream, frame);
  lane->release(&mark);
  return is_taken_back;
}

/// Any probe but the entry's.
[[gnu::always_inline]] inline void send_later(Stream& stream, Stream::Sent& sent,
                                              const abi::Position* frame) {
  const bool is_exit = frame->probe == abi::exit_probe;
  const bool has_ended = frame->probe < abi::first_inner_probe;
  if (is_exit && sent.shape != nullptr) {
    sent.sites |= site_bit(frame->site);
    if (sent.shape->returns_watched) {
      flush_uses_if_due(stream, /*is_held=*/false);
    }
    stream.send_gap();
  }
  const uint64_t distance = stream.distance_to(frame->call);
  if (has_ended) {
    stream.nesting().leave(frame->call);
  } else {
    stream.nesting().return_to(frame->call);
  }
  if (stream.open_calls().return_to(frame->call) != nullptr && has_ended) {
    stream.open_calls().pop();
  }
  const std::span<const abi::Step> steps = abi::steps_of(sent.function, frame->probe);
  if (uint8_t* out = begin_record(stream, sent, steps)) {
    const Record kind = is_exit ? Record::exit : has_ended ? Record::thrown : Record::inner;
    out = base::put_varint(abi::put_head(out, kind, sent.number), distance);
    out =
        kind == Record::thrown ? out : base::put_varint(out, is_exit ? frame->site : frame->probe);
    stream.ring().commit(write_values(stream, sent, steps, frame, out));
  }
}

[[gnu::noinline]] TACIT_PROBE void record_later(abi::Callee& callee, const abi::Position* frame) {
  if (is_left_out(frame->call)) {
    const bool has_ended = frame->probe < abi::first_inner_probe;
    local.hidden = has_ended ? frame->call & all_types : local.hidden;
    return;
  }
  come_back_to(frame->call);
  Mark mark;
  const Lease lease(mark);
  Stream* stream = lease.stream();
  Stream::Sent* sent =
      stream == nullptr ? nullptr : stream->introduce(callee.function, callee.number);
  if (sent != nullptr && frame->probe == abi::tail_call_probe) [[unlikely]] {
    stream->send_notice(abi::Notice::lost, abi::Lost::tail_call, sent->number + 1);
  } else if (sent != nullptr) {
    send_later(*stream, *sent, frame);
  }
}

} // namespace

TACIT_PROBE abi::Call enter(abi::Callee* callee, const void* frame) {
  const uintptr_t stack = address_of(__builtin_frame_address(0));
  const bool begins_work = callee->work != nullptr && !is_under_way(*callee->work, frame, stack);
  abi::Call call = try_to_hold(*callee, frame);
  if (call == 0) {
    call = record_entry(*callee, frame);
  }
  const bool is_outermost = begins_work && begin_work(*callee->work, frame, stack);
  // The runtime must hear of the end of such a call, even if it is not recorded.
  return is_outermost && call == 0 ? left_out_bit | local.hidden : call;
}

TACIT_PROBE void probe(abi::Callee* callee, const abi::Position* frame) {
  const bool is_exit = frame->probe == abi::exit_probe;
  if (callee->work != nullptr && outermost_call_of(frame) != nullptr &&
      (frame->probe < abi::first_inner_probe || frame->probe == abi::tail_call_probe)) {
    record_work(callee->work, frame, is_exit ? frame->call : 0);
  }
  if (is_exit && try_to_take_back(frame)) {
    local.site.line = 0;
  } else {
    record_later(*callee, frame);
  }
}

TACIT_PROBE void resume(abi::Call call) {
  if (is_left_out(call)) {
    return;
  }
  come_back_to(call);
  Mark mark;
  const Lease lease(mark);
  if (Stream* stream = lease.stream()) {
    const uintptr_t frame = address_of(__builtin_frame_address(0));
    stream->memory().begin(frame);
    stream->memory().forget_dead_arrays(frame);
    stream->return_to(call);
  }
}

int64_t call_site_offset() {
  return static_cast<int64_t>(address_of(&local.site) - address_of(__builtin_thread_pointer()));
}

} // namespace tacit::runtime
