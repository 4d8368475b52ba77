// Each thread builds its records in a ring of its own, so the hot path takes no lock and allocates
// nothing. A call holds its own number, and its later records name it, so calls need not nest.
//
// A type's invariants are not due while an outer call works on the same object, and tacit cannot
// see a call that sampling left out. So the thread notes the types of those until they end, and
// casts doubt on the recorded calls within them that have an object of such a type.
#include "runtime/record/calls.h"

#include "runtime/record/lanes.h"
#include "runtime/record/repeats.h"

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

/// The function as the stream knows it, or null if nothing is to be recorded of this point.
[[gnu::always_inline]] inline Stream::Sent*
reach_later(const Lease& lease, const abi::Function* function, abi::FunctionNumber* number) {
  Stream* stream = lease.stream();
  return stream == nullptr ? nullptr : stream->introduce(function, *number);
}

[[gnu::always_inline]] inline void record_exit(const abi::Function* function,
                                               abi::FunctionNumber* number,
                                               const abi::Position* frame) {
  Mark mark;
  const Lease lease(mark);
  Stream::Sent* sent = reach_later(lease, function, number);
  if (sent == nullptr) {
    return;
  }
  Stream& stream = lease.lane()->stream;
  stream.nesting().leave(frame->call);
  if (sent->shape != nullptr) {
    return leave_plain(stream, *sent, frame);
  }
  const uint64_t distance = stream.distance_to(frame->call);
  const std::span<const abi::Step> steps = abi::steps_of(sent->function, abi::exit_probe);
  if (uint8_t* out = begin_record(stream, *sent, steps)) {
    out = base::put_varint(abi::put_head(out, Record::exit, sent->number), distance);
    out = base::put_varint(out, frame->site);
    stream.ring().commit(write_differences(stream, *sent, steps, frame, out));
  }
}

/// An exit by exception, a loop's head or a mark. These are always sent.
[[gnu::noinline]] void record_other(const abi::Function* function, abi::FunctionNumber* number,
                                    const abi::Position* frame) {
  Mark mark;
  const Lease lease(mark);
  const Stream::Sent* sent = reach_later(lease, function, number);
  if (sent == nullptr) {
    return;
  }
  Stream& stream = lease.lane()->stream;
  if (frame->probe == abi::tail_call_probe) {
    stream.send_notice(abi::Notice::lost, abi::Lost::tail_call, sent->number + 1);
    return;
  }
  const bool is_thrown = frame->probe == abi::thrown_probe;
  const uint64_t distance = stream.distance_to(frame->call);
  if (is_thrown) {
    stream.nesting().leave(frame->call);
  } else {
    stream.nesting().return_to(frame->call);
  }
  if (stream.open_calls().return_to(frame->call) != nullptr && is_thrown) {
    stream.open_calls().pop();
  }
  const std::span<const abi::Step> steps = abi::steps_of(sent->function, frame->probe);
  uint8_t* out = begin_record(stream, *sent, steps);
  if (out == nullptr) {
    return;
  }
  out = abi::put_head(out, is_thrown ? Record::thrown : Record::inner, sent->number);
  out = base::put_varint(out, distance);
  out = is_thrown ? out : base::put_varint(out, frame->probe);
  const auto words = static_cast<size_t>(std::ranges::count_if(steps, [](const abi::Step& step) {
    return abi::gives_value(step.op) && !abi::reads_sequence(step.op);
  }));
  stream.ring().commit(sent->shape != nullptr
                           ? write_plain_row(stream, *sent, steps, frame, out, words)
                           : write_differences(stream, *sent, steps, frame, out));
}

[[gnu::noinline]] TACIT_PROBE abi::Call record_entry(const abi::Function* function,
                                                     abi::FunctionNumber* number, const void* frame,
                                                     abi::Types types) {
  Mark mark;
  const Lease lease(mark);
  Stream* stream = lease.stream();
  Stream::Sent* sent = stream == nullptr ? nullptr : stream->introduce(function, *number);
  if (sent == nullptr) {
    return 0;
  }
  if (stream->leaves_out(*sent)) {
    return leave_out(*stream, types);
  }
  Lane& lane = *lease.lane();
  const bool is_in_handler = &lane != first_lane;
  lane.types |= types;
  if (local.hidden != 0 || is_in_handler) {
    cast_doubt(lane, types);
  }
  // A handler's call is not the one that the line was noted for.
  const uint32_t line = is_in_handler ? 0 : std::exchange(local.site.line, 0);
  if (line != 0) {
    stream->return_to(local.site.caller);
  }
  if (sent->shape != nullptr) {
    if (line != 0) {
      return_to_caller(*stream, local.site.caller);
    }
    return enter_plain(*stream, *sent, frame, line, /*may_hold=*/!is_in_handler);
  }
  stream->open_calls().lose_track();
  flush_uses_if_due(*stream, /*is_held=*/false);
  const std::span<const abi::Step> steps = abi::steps_of(sent->function, abi::entry_probe);
  uint8_t* out = begin_record(*stream, *sent, steps);
  if (out == nullptr) {
    return 0;
  }
  out = abi::put_head(stream->count_call(out, false), Record::entry, sent->number);
  stream->ring().commit(
      write_differences(*stream, *sent, steps, frame, base::put_varint(out, line)));
  return stream->latest_call();
}

[[gnu::noinline]] TACIT_PROBE void record_later(const abi::Function* function,
                                                abi::FunctionNumber* number,
                                                const abi::Position* frame) {
  if (is_left_out(frame->call)) {
    const bool has_ended = frame->probe < abi::first_inner_probe;
    local.hidden = has_ended ? frame->call & all_types : local.hidden;
    return;
  }
  come_back_to(frame->call);
  if (frame->probe == abi::exit_probe) [[likely]] {
    record_exit(function, number, frame);
  } else {
    record_other(function, number, frame);
  }
}

/// Nothing is read at its entry, and it calls nothing, so the entry can be recorded as late as
/// this.
[[gnu::cold, gnu::noinline]] TACIT_PROBE void break_silence(const abi::Function* function,
                                                            abi::FunctionNumber* number,
                                                            const abi::Position* frame) {
  if (first_lane != nullptr) {
    first_lane->stream.count_silent(-1);
  }
  abi::Position recorded = *frame;
  recorded.call = record_entry(function, number, frame, 0);
  if (recorded.call != 0) {
    record_later(function, number, &recorded);
  }
}

const Stream::Sent* find_silent(const abi::FunctionNumber& number) {
  return first_lane == nullptr ? nullptr : first_lane->stream.find_silent(number);
}

} // namespace

TACIT_PROBE abi::Call enter(const abi::Function* function, abi::FunctionNumber* number,
                            const void* frame, abi::Types types) {
  if (probes_are_muted.load(std::memory_order_relaxed)) {
    return 0;
  }
  if (find_silent(*number) == nullptr) {
    return record_entry(function, number, frame, types);
  }
  first_lane->stream.count_silent(1);
  return silent_call;
}

TACIT_PROBE void probe(const abi::Function* function, abi::FunctionNumber* number,
                       const abi::Position* frame) {
  if (frame->call != silent_call) {
    return record_later(function, number, frame);
  }
  const Stream::Sent* sent = find_silent(*number);
  if (sent == nullptr || frame->probe != abi::exit_probe ||
      (sent->sites & site_bit(frame->site)) == 0) {
    return break_silence(function, number, frame);
  }
  local.site.line = 0;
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
    return_to_caller(*stream, call);
  }
}

abi::Call call_left_out() {
  return left_out_bit | local.hidden;
}

int64_t call_site_offset() {
  return static_cast<int64_t>(address_of(&local.site) - address_of(__builtin_thread_pointer()));
}

} // namespace tacit::runtime
