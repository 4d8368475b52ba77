// Runs a probe's steps: reads each variable, and writes it in the wire format. This is the inner
// loop of recording, so it is inline, and only what is rare or long is left to calls.
#pragma once

#include "abi/wire.h"
#include "runtime/memory/sequences.h"

#include <bit>
#include <span>

namespace tacit::runtime {

/// What a stream remembers of one function, and the room that its sequences have.
struct SampleContext {
  uint64_t* slots;
  Memory& memory;
  SampleLimits limits;
};

/// Only the low `sizeof(Signed)` bytes of the value count.
template <typename Signed>
[[gnu::always_inline]] inline uint8_t* put_scalar(uint8_t* out, uint64_t value, uint64_t& last) {
  using Unsigned = std::make_unsigned_t<Signed>;
  const auto step = static_cast<Signed>(value - last);
  const uint64_t folded =
      static_cast<Unsigned>(static_cast<Unsigned>(step) << 1U ^ (step < 0 ? ~Unsigned{0} : 0));
  last = value;
  if (folded <= abi::greatest_small_step) {
    *out = static_cast<uint8_t>(folded);
    return out + 1;
  }
  const unsigned bytes = (std::bit_width(folded) + 7) / 8;
  *out = static_cast<uint8_t>(abi::greatest_small_step + bytes);
  store(out + 1, folded);
  return out + 1 + bytes;
}

inline uint8_t* put_missing(uint8_t* out) {
  *out = abi::missing_scalar;
  return out + 1;
}

template <typename Signed>
[[gnu::always_inline]] inline uint8_t* copy_scalar(uint8_t* out, const abi::Step& step,
                                                   const uint8_t* at, uint64_t& last) {
  const uint64_t value = load<std::make_unsigned_t<Signed>>(at);
  if (is_paint(value, sizeof(Signed))) [[unlikely]] {
    if ((step.flags & abi::may_be_painted) != 0) {
      return put_missing(out);
    }
  }
  const bool is_invalid = sizeof(Signed) == 1 && value > 1 && (step.flags & abi::is_boolean) != 0;
  return is_invalid ? put_missing(out) : put_scalar<Signed>(out, value, last);
}

[[gnu::always_inline]] inline uint8_t* write_scalar(uint8_t* out, const abi::Step& step,
                                                    const uint8_t* at, uint64_t& last) {
  if (step.width == sizeof(int32_t)) [[likely]] {
    return copy_scalar<int32_t>(out, step, at, last);
  }
  if (step.width == sizeof(int64_t)) [[likely]] {
    return copy_scalar<int64_t>(out, step, at, last);
  }
  return step.width == 1 ? copy_scalar<int8_t>(out, step, at, last)
                         : copy_scalar<int16_t>(out, step, at, last);
}

[[gnu::always_inline]] inline uint8_t* write_pointer(uint8_t* out, uint64_t address,
                                                     uint64_t allocation, uint64_t& last) {
  return address == all_paint
             ? put_missing(out)
             : put_scalar<int64_t>(
                   out, (address & abi::address_mask) | allocation << abi::address_bits, last);
}

[[gnu::noinline]] inline uint8_t* write_other(uint8_t* out, const abi::Step& step,
                                              Operands operands, const SampleContext& context) {
  if (abi::reads_sequence(step.op)) {
    return write_sequence(step, operands, context.memory, out, context.limits);
  }
  const std::optional<uint64_t> value = compute_scalar(step, operands, context.memory);
  return value ? put_scalar<int64_t>(out, *value, context.slots[step.slot]) : put_missing(out);
}

inline bool follows(const abi::Step& step, const abi::Step& pointer) {
  return step.op == abi::Op::follow && step.base == pointer.base && step.offset == pointer.offset;
}

/// Returns the end of what it wrote.
[[gnu::always_inline]] inline uint8_t* write_sample(std::span<const abi::Step> steps,
                                                    const void* frame, uint8_t* out,
                                                    const SampleContext& context) {
  using abi::Op;
  // Not initialised: a step only reads registers that earlier steps have set.
  std::array<const uint8_t*, abi::register_count> registers;
  registers[0] = static_cast<const uint8_t*>(frame);
  uint64_t* const slots = context.slots;
  const abi::Step* const end = steps.data() + steps.size();
  for (const abi::Step* next = steps.data(); next != end;) {
    const abi::Step& step = *next++;
    const uint8_t* base = registers[step.base];

    if (step.op == Op::scalar && base != nullptr) [[likely]] {
      out = write_scalar(out, step, base + step.offset, slots[step.slot]);
    } else if (step.op == Op::follow) {
      registers[step.target] =
          base == nullptr ? nullptr
                          : context.memory.view(load<uint64_t>(base + step.offset), step.stride);
    } else if (step.op == Op::pointer && base != nullptr) {
      const auto address = load<uint64_t>(base + step.offset);
      const Block block = find_block(address);
      out = write_pointer(out, address, block.allocation, slots[step.slot]);
      // Most pointers are followed at once, and need not be looked up again.
      if (next != end && follows(*next, step)) {
        registers[next->target] = context.memory.view(address, next->stride, block);
        ++next;
      }
    } else if (step.op == Op::engaged) {
      registers[step.target] = base != nullptr && base[step.offset] == 1 ? base : nullptr;
    } else if (step.op == Op::tagged) {
      const bool is_in_use =
          base != nullptr && has_tag(step, load_unsigned(base + step.offset, step.width));
      registers[step.target] = is_in_use ? base : nullptr;
    } else if (step.op == Op::element) {
      const uint8_t* other = registers[step.other_base];
      registers[step.target] =
          find_element(step,
                       {base == nullptr ? nullptr : base + step.offset,
                        other == nullptr ? nullptr : other + step.other_offset},
                       context.memory);
    } else if (base == nullptr) {
      *out++ = abi::reads_sequence(step.op) ? static_cast<uint8_t>(abi::Presence::missing)
                                            : abi::missing_scalar;
    } else {
      const uint8_t* other = registers[step.other_base];
      out = write_other(
          out, step, {base + step.offset, other == nullptr ? nullptr : other + step.other_offset},
          context);
    }
  }
  return out;
}

} // namespace tacit::runtime
