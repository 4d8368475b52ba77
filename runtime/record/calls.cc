// Each thread builds its records in a ring of its own, so the hot path takes no lock and allocates
// nothing. A call holds its own number, and its later records name it, so calls need not nest.
//
// A type's invariants are not due while an outer call works on the same object, and tacit cannot
// see a call that sampling left out. So the thread notes the types of those until they end, and
// casts doubt on the recorded calls within them that have an object of such a type.
#include "runtime/record/calls.h"

#include "runtime/record/lanes.h"
#include "runtime/record/sampler.h"

#include <algorithm>
#include <utility>

namespace tacit::runtime {
namespace {

using abi::Record;

/// Room is kept for this many steps, or for more where a probe has more. Elements get the rest.
constexpr size_t usual_steps = 4096;
constexpr size_t max_head_bytes = 4 * max_step_bytes;
constexpr size_t max_steps = (abi::max_record_bytes - max_head_bytes) / max_step_bytes;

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

/// Writes one record, whose own fields `put_fields` adds.
template <typename PutFields>
[[gnu::always_inline]] inline void record(Stream& stream, const Stream::Sent& sent, Record kind,
                                          uint32_t probe, const void* frame, PutFields put_fields) {
  const abi::Function* function = sent.function;
  const std::span<const abi::Step> steps = abi::steps_of(function, probe);
  if (steps.size() > max_steps) {
    stream.send_notice(abi::Notice::lost, abi::Lost::too_large, sent.number + 1);
    return;
  }
  uint8_t* out = stream.ring().reserve();
  if (out == nullptr) {
    return;
  }
  const size_t element_bytes = (max_steps - std::max(steps.size(), usual_steps)) * max_step_bytes;
  const SampleContext context{
      stream.slots_of(sent), stream.memory(), {function->max_elements, out + element_bytes}};
  if (concurrent.load(std::memory_order_relaxed)) [[unlikely]] {
    out = stream.keep_time(out);
  }
  out = put_fields(abi::put_head(out, kind, sent.number));
  stream.memory().begin(address_of(__builtin_frame_address(0)));
  stream.ring().commit(write_sample(steps, frame, out, context));
}

[[gnu::always_inline]] inline void record_later(Record kind, const abi::Function* function,
                                                abi::FunctionNumber* number,
                                                const abi::Position* frame) {
  if (is_left_out(frame->call)) {
    local.hidden = kind == Record::inner ? local.hidden : frame->call & all_types;
    return;
  }
  come_back_to(frame->call);
  Mark mark;
  const Lease lease(mark);
  Stream* stream = lease.stream();
  const Stream::Sent* sent = stream == nullptr ? nullptr : stream->introduce(function, *number);
  if (sent == nullptr) {
    return;
  }
  if (kind == Record::inner && frame->probe == abi::tail_call_probe) {
    stream->send_notice(abi::Notice::lost, abi::Lost::tail_call, sent->number + 1);
    return;
  }
  const uint64_t distance = stream->distance_to(frame->call);
  if (kind == Record::inner) {
    stream->nesting().return_to(frame->call);
  } else {
    stream->nesting().leave(frame->call);
  }
  const uint32_t probe = kind == Record::exit ? abi::exit_probe : frame->probe;
  record(*stream, *sent, kind, probe, frame, [&](uint8_t* out) {
    out = base::put_varint(out, distance);
    return kind == Record::thrown
               ? out
               : base::put_varint(out, kind == Record::exit ? frame->site : frame->probe);
  });
}

/// Out of line, so that the code for exits need not ask what kind of record it writes.
[[gnu::noinline]] void record_other(const abi::Function* function, abi::FunctionNumber* number,
                                    const abi::Position* frame) {
  record_later(frame->probe == abi::thrown_probe ? Record::thrown : Record::inner, function, number,
               frame);
}

} // namespace

TACIT_PROBE abi::Call enter(const abi::Function* function, abi::FunctionNumber* number,
                            const void* frame, abi::Types types) {
  if (probes_are_muted.load(std::memory_order_relaxed)) {
    return 0;
  }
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
  lane.types |= types;
  if (local.hidden != 0 || &lane != first_lane) {
    cast_doubt(lane, types);
  }
  // A handler's call is not the one that the line was noted for.
  const uint32_t line = &lane == first_lane ? std::exchange(local.site.line, 0) : 0;
  if (line != 0) {
    stream->return_to(local.site.caller);
  }
  abi::Call call = 0;
  record(*stream, *sent, Record::entry, abi::entry_probe, frame, [&](uint8_t* out) {
    call = stream->count_call();
    return base::put_varint(out, line);
  });
  return call;
}

TACIT_PROBE void probe(const abi::Function* function, abi::FunctionNumber* number,
                       const abi::Position* frame) {
  if (frame->probe == abi::exit_probe) [[likely]] {
    record_later(Record::exit, function, number, frame);
  } else {
    record_other(function, number, frame);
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

abi::Call call_left_out() {
  return left_out_bit | local.hidden;
}

int64_t call_site_offset() {
  return static_cast<int64_t>(address_of(&local.site) - address_of(__builtin_thread_pointer()));
}

} // namespace tacit::runtime
