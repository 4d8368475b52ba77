#include "runtime/memory/scalars.h"
#include "runtime/memory/containers.h"

#include <algorithm>
#include <bit>

namespace tacit::runtime {
namespace {

// Only within one object is a distance the same on every run.
std::optional<uint64_t> distance(const abi::Step& step, Operands operands, const Memory& memory) {
  const auto from = load<uint64_t>(operands.at);
  const std::optional<uint64_t> to = other_value(step, operands.other);
  if (!to || from == 0 || *to == 0 || from == all_paint) {
    return std::nullopt;
  }
  const Extent extent = memory.extent(std::min(from, *to));
  const uint64_t gap = std::max(from, *to) - std::min(from, *to);
  if (gap > (extent.exact ? extent.bytes : std::min(extent.bytes, max_block_bytes / 64))) {
    return std::nullopt;
  }
  return static_cast<uint64_t>(static_cast<int64_t>(*to - from) / step.stride);
}

std::optional<uint64_t> narrowed(const abi::Step& step, const uint8_t* at) {
  const auto low = load<uint64_t>(at);
  if (step.op == abi::Op::long_real) {
    return low == all_paint
               ? std::nullopt
               : std::optional(std::bit_cast<uint64_t>(static_cast<double>(load<long double>(at))));
  }
  const bool is_negative = (step.flags & abi::is_signed) != 0 && static_cast<int64_t>(low) < 0;
  return load<uint64_t>(at + sizeof low) == (is_negative ? UINT64_MAX : 0) ? std::optional(low)
                                                                           : std::nullopt;
}

} // namespace

std::optional<uint64_t> read_bit_field(const abi::Step& step, const uint8_t* at) {
  unsigned __int128 storage = 0;
  bool painted = true;
  for (unsigned i = 0; i * 8 < step.stride + step.count; ++i) {
    storage |= static_cast<unsigned __int128>(at[i]) << (8 * i);
    painted = painted && at[i] == abi::paint;
  }
  if (painted) {
    return std::nullopt;
  }
  const unsigned spare = 64 - step.count;
  const uint64_t top = static_cast<uint64_t>(storage >> step.stride) << spare;
  return (step.flags & abi::is_signed) != 0
             ? static_cast<uint64_t>(static_cast<int64_t>(top) >> spare)
             : top >> spare;
}

std::optional<uint64_t> compute_scalar(const abi::Step& step, Operands operands,
                                       const Memory& memory) {
  if (operands.at == nullptr) {
    return std::nullopt;
  }
  switch (step.op) {
  case abi::Op::bits:
    return read_bit_field(step, operands.at);
  case abi::Op::distance:
    return distance(step, operands, memory);
  default:
    return narrowed(step, operands.at);
  }
}

const uint8_t* find_element(const abi::Step& step, Operands operands, Memory& memory) {
  const std::optional<uint64_t> given =
      step.other_width == 0 ? 0 : other_value(step, operands.other);
  const bool is_negative = given && step.other_width != 0 &&
                           (step.flags & abi::other_is_signed) != 0 &&
                           *given >> (8U * step.other_width - 1) != 0;
  if (operands.at == nullptr || !given || is_negative || *given > UINT32_MAX) {
    return nullptr;
  }
  const int64_t index = static_cast<int64_t>(*given) + static_cast<int32_t>(step.element_offset);
  if (step.count != 0) {
    return index >= 0 && index < step.count ? operands.at + index * step.stride : nullptr;
  }
  auto first = load<uint64_t>(operands.at);
  if (step.layout == abi::Layout::libcxx) {
    const std::optional<Characters> text = characters_of(step, operands.at, memory);
    if (!text || index < 0 || static_cast<uint64_t>(index) > text->count) {
      return nullptr;
    }
    if (text->in_place != nullptr) {
      return text->in_place + index * step.stride;
    }
    first = text->address;
  }
  // Only a constant may lead backwards, as it does to a header before the elements.
  if (first == 0 || first == all_paint || (index < 0 && step.other_width != 0) ||
      (index >= 0 && static_cast<uint64_t>(index) >= memory.extent(first).bytes / step.stride)) {
    return nullptr;
  }
  return memory.view(first + static_cast<uint64_t>(index * step.stride), step.stride);
}

} // namespace tacit::runtime
