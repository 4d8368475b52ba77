// Runs a probe's steps: reads each variable, and writes it in the wire format. This is the inner
// loop of recording, so it is inline, and only what is rare or long is left to calls.
#pragma once

#include "abi/wire.h"
#include "runtime/memory/sequences.h"
#include "runtime/memory/tables.h"
#include "runtime/record/frees.h"

#include <bit>
#include <span>

namespace tacit::runtime {

[[gnu::always_inline, gnu::flatten]] inline bool reads_sequence(const abi::Step& step) {
  return abi::reads_sequence(step.op);
}

struct SampleContext {
  Memory& memory;
  SampleLimits limits;
};

/// Writes each scalar as its difference from the last, as trace files hold it.
struct Differences {
  uint64_t* slots; ///< what the stream remembers of the function

  /// Only the low `sizeof(Signed)` bytes of the value count.
  template <typename Signed>
  [[gnu::always_inline]] uint8_t* put(uint8_t* out, uint16_t slot, uint64_t value) const {
    using Unsigned = std::make_unsigned_t<Signed>;
    const auto step = static_cast<Signed>(value - slots[slot]);
    const uint64_t folded =
        static_cast<Unsigned>(static_cast<Unsigned>(step) << 1U ^ (step < 0 ? ~Unsigned{0} : 0));
    slots[slot] = value;
    if (folded <= abi::greatest_small_step) {
      *out = static_cast<uint8_t>(folded);
      return out + 1;
    }
    const unsigned bytes = (std::bit_width(folded) + 7) / 8;
    *out = static_cast<uint8_t>(abi::greatest_small_step + bytes);
    store(out + 1, folded);
    return out + 1 + bytes;
  }

  static uint8_t* put_missing(uint8_t* out, uint16_t /*slot*/) {
    *out = abi::missing_scalar;
    return out + 1;
  }

  static uint8_t* put_missing_sequence(uint8_t* out, uint16_t /*slot*/) {
    *out = static_cast<uint8_t>(abi::Presence::missing);
    return out + 1;
  }

  static uint8_t* put_sequence(uint8_t* out, const abi::Step& step, Operands operands,
                               const SampleContext& context) {
    return write_sequence(step, operands, context.memory, out, context.limits);
  }
};

/// Fills the part of a plain row: see abi/repeats.h. Only elements go to `out`.
class PlainRow {
public:
  PlainRow(void* part, size_t variables)
      : words_(static_cast<uint8_t*>(part)), presences_(words_ + variables * word) {
#pragma clang loop vectorize(disable) unroll(disable)
    for (size_t at = 0; at < variables; at += word) {
      store(presences_ + at, abi::all_present);
    }
  }

  template <typename Signed>
  [[gnu::always_inline]] uint8_t* put(uint8_t* out, uint16_t slot, uint64_t value) {
    store(words_ + slot * word, value);
    return out;
  }

  [[gnu::always_inline]] uint8_t* put_missing(uint8_t* out, uint16_t slot) {
    put_gap(slot, abi::Presence::missing, /*has_size=*/false);
    return put<int64_t>(out, slot, 0);
  }
  [[gnu::always_inline]] uint8_t* put_missing_sequence(uint8_t* out, uint16_t slot) {
    return put_missing(out, slot);
  }

  [[gnu::always_inline]] uint8_t* put_sequence(uint8_t* out, const abi::Step& step,
                                               Operands operands, const SampleContext& context) {
    abi::Sequence found;
    find_sequence(step, operands, context.memory, out, context.limits, found);
    if (found.presence != abi::Presence::present) {
      put_gap(step.slot, found.presence, /*has_size=*/found.size != 0);
      return put<int64_t>(out, step.slot,
                          found.presence == abi::Presence::missing ? 0 : found.size);
    }
    if (found.size != 0 && found.values != out) {
      pack_elements(found, step.width, out);
    }
    return put<int64_t>(out + found.size * step.width, step.slot, found.size);
  }

  /// A hash of which values are not present, and why.
  [[nodiscard]] uint64_t gaps() const { return gaps_; }

private:
  static constexpr size_t word = sizeof(uint64_t);

  /// A sequence that is too long has a size of 0 if that is not known.
  void put_gap(uint16_t slot, abi::Presence why, bool has_size) {
    presences_[slot] = static_cast<uint8_t>(why);
    gaps_ =
        mixed(gaps_, uint64_t{slot} << 16U | (has_size ? 1U << 8U : 0) | static_cast<uint8_t>(why));
  }

  uint8_t* words_; ///< not aligned
  uint8_t* presences_;
  uint64_t gaps_ = 0;
};

template <typename Signed, typename Form>
[[gnu::always_inline]] inline uint8_t* copy_scalar(uint8_t* out, const abi::Step& step,
                                                   const uint8_t* at, Form& form) {
  const uint64_t value = load<std::make_unsigned_t<Signed>>(at);
  if (is_paint(value, sizeof(Signed))) [[unlikely]] {
    if ((step.flags & abi::may_be_painted) != 0) {
      return form.put_missing(out, step.slot);
    }
  }
  const bool is_invalid = sizeof(Signed) == 1 && value > 1 && (step.flags & abi::is_boolean) != 0;
  return is_invalid ? form.put_missing(out, step.slot)
                    : form.template put<Signed>(out, step.slot, value);
}

template <typename Form>
[[gnu::always_inline]] inline uint8_t* write_scalar(uint8_t* out, const abi::Step& step,
                                                    const uint8_t* at, Form& form) {
  if (step.width == sizeof(int32_t)) [[likely]] {
    return copy_scalar<int32_t>(out, step, at, form);
  }
  if (step.width == sizeof(int64_t)) [[likely]] {
    return copy_scalar<int64_t>(out, step, at, form);
  }
  return step.width == 1 ? copy_scalar<int8_t>(out, step, at, form)
                         : copy_scalar<int16_t>(out, step, at, form);
}

template <typename Form>
[[gnu::always_inline]] inline uint8_t* write_pointer(uint8_t* out, const abi::Step& step,
                                                     uint64_t address, uint64_t allocation,
                                                     Form& form) {
  const uint64_t value = (address & abi::address_mask) | allocation << abi::address_bits;
  return address == all_paint ? form.put_missing(out, step.slot)
                              : form.template put<int64_t>(out, step.slot, value);
}

template <typename Form>
[[gnu::always_inline]] inline uint8_t* write_other(uint8_t* out, const abi::Step& step,
                                                   Operands operands, const SampleContext& context,
                                                   Form& form) {
  if (reads_sequence(step)) {
    return form.put_sequence(out, step, operands, context);
  }
  const std::optional<uint64_t> value = compute_scalar(step, operands, context.memory);
  return value ? form.template put<int64_t>(out, step.slot, *value)
               : form.put_missing(out, step.slot);
}

inline bool follows(const abi::Step& step, const abi::Step& pointer) {
  return step.op == abi::Op::follow && step.base == pointer.base && step.offset == pointer.offset;
}

/// Returns the end of what it wrote.
template <typename Form>
[[gnu::always_inline]] inline uint8_t* write_sample(std::span<const abi::Step> steps,
                                                    const void* frame, uint8_t* out,
                                                    const SampleContext& context, Form& form) {
  using abi::Op;
  // Not initialised: a step only reads registers that earlier steps have set.
  std::array<const uint8_t*, abi::register_count> registers;
  registers[0] = static_cast<const uint8_t*>(frame);
  const abi::Step* const end = steps.data() + steps.size();
  for (const abi::Step* next = steps.data(); next != end;) {
    const abi::Step& step = *next++;
    const uint8_t* base = registers[step.base];

    if (step.op == Op::scalar && base != nullptr) [[likely]] {
      out = write_scalar(out, step, base + step.offset, form);
    } else if (step.op == Op::follow) {
      registers[step.target] =
          base == nullptr ? nullptr
                          : context.memory.view(load<uint64_t>(base + step.offset), step.stride);
    } else if (step.op == Op::pointer && base != nullptr &&
               (step.flags & abi::is_only_address) != 0) {
      out = write_pointer(out, step, load<uint64_t>(base + step.offset), 0, form);
    } else if (step.op == Op::pointer && base != nullptr) {
      const auto address = load<uint64_t>(base + step.offset);
      const Block block = find_block(address);
      out = write_pointer(out, step, address, record_allocation(step, block), form);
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
      out = reads_sequence(step) ? form.put_missing_sequence(out, step.slot)
                                 : form.put_missing(out, step.slot);
    } else {
      const uint8_t* other = registers[step.other_base];
      out = write_other(
          out, step, {base + step.offset, other == nullptr ? nullptr : other + step.other_offset},
          context, form);
    }
  }
  return out;
}

} // namespace tacit::runtime
