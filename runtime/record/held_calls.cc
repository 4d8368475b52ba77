#include "runtime/record/held_calls.h"

#include "runtime/record/call_key.h"
#include "runtime/record/rows.h"

namespace tacit::runtime {
namespace {

uint64_t* exit_part_of(abi::PlainCall& call) {
  return reinterpret_cast<uint64_t*>(&call + 1);
}

uint8_t* bytes_of(abi::PlainCall& call) {
  return reinterpret_cast<uint8_t*>(&call);
}

/// Of an object of the call on top.
void add_use(Stream& stream, uint8_t object, uint64_t pointer, abi::Use::Kind kind) {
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

/// tacit may never see the call, so it cannot say itself which of the objects are due.
[[gnu::always_inline]] inline uint16_t add_held_objects(Stream& stream, const abi::CallShape& shape,
                                                        const uint64_t* part) {
  OpenCalls& open = stream.open_calls();
  unsigned due = 0;
  for (uint8_t i = 0; i < shape.object_count; ++i) {
    const abi::CallShape::Object& object = shape.objects[i];
    const bool is_given = object.address != abi::CallShape::none;
    const uint64_t address = is_given ? part[object.address] : OpenCalls::unborn;
    open.add_object(object.type, address);
    if (is_given && open.is_in_use(object.type, address)) {
      continue;
    }
    due |= 1U << i;
    if (is_given && object.is_watched) {
      add_use(stream, i, address,
              open.is_in_use(object.type, OpenCalls::unborn) ? abi::Use::Kind::applied_within_maker
                                                             : abi::Use::Kind::applied);
    }
  }
  return static_cast<uint16_t>(due);
}

[[gnu::noinline]] void add_returned_uses(Stream& stream, const abi::CallShape& shape,
                                         const uint64_t* part) {
  flush_uses_if_due(stream, /*is_held=*/true);
  for (uint8_t i = 0; i < shape.object_count; ++i) {
    if (const abi::CallShape::Object& object = shape.objects[i];
        object.is_watched && object.result != abi::CallShape::none) {
      add_use(stream, i, part[object.result], abi::Use::Kind::returned);
    }
  }
}

/// Puts the call on top in the backlog, unless it must be sent. It takes `bytes` with its exit.
[[gnu::noinline]] bool keep(Stream& stream, uint64_t key, abi::PlainCall& held, uint32_t bytes,
                            const abi::Position* frame) {
  const abi::CallShape& shape = *stream.open_calls().top()->sent->shape;
  if (key == no_key || bytes > abi::max_held_bytes ||
      (!stream.counts().remember(key) && shape.needs_callers)) {
    return false;
  }
  held.site = static_cast<uint16_t>(frame->site);
  stream.counts().keep(key, held, bytes, stream.ring());
  return true;
}

} // namespace

TACIT_PROBE void read_held_entry(Stream& stream, const abi::CallShape& shape, abi::PlainCall& held,
                                 const void* frame) {
  if (shape.is_watched) {
    flush_uses_if_due(stream, /*is_held=*/true);
  }
  OpenCalls::Call& call = *stream.open_calls().top();
  uint64_t* part = exit_part_of(held) + abi::words_in_part(shape.exit_variables);
  PlainRow row(part, shape.entry_variables);
  const uint8_t* end = write_row(stream, *call.sent, shape.entry_steps.get(), frame,
                                 bytes_of(held) + shape.fixed_bytes, row);
  held.bytes = static_cast<uint32_t>(end - bytes_of(held));
  held.due = add_held_objects(stream, shape, part);
  call.gaps = row.gaps();
}

// The head of the held call stays as it is, in case the thread ends here.
TACIT_PROBE bool count_held_exit(Stream& stream, abi::PlainCall& held, const abi::Position* frame) {
  const OpenCalls::Call& call = *stream.open_calls().top();
  const abi::CallShape& shape = *call.sent->shape;
  PlainRow row(exit_part_of(held), shape.exit_variables);
  const uint8_t* end = write_row(stream, *call.sent, shape.exit_steps.get(), frame,
                                 bytes_of(held) + held.bytes, row);
  const auto bytes = static_cast<uint32_t>(end - bytes_of(held));
  const uint64_t head = uint64_t{held.function} << 32U | uint64_t{held.due} << 16U | frame->site;
  const uint64_t key = key_of(shape, held, bytes, mixed(call.gaps, head) + row.gaps());
  if (!stream.counts().count(key, stream.ring()) && !keep(stream, key, held, bytes, frame)) {
    return false;
  }
  if (shape.returns_watched) {
    add_returned_uses(stream, shape, exit_part_of(held));
  }
  return true;
}

} // namespace tacit::runtime
