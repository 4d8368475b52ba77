#include "runtime/memory/sequences.h"

#include "abi/wire.h"
#include "runtime/memory/containers.h"
#include "runtime/memory/long_sizes.h"
#include "runtime/memory/plain_sequences.h"
#include "runtime/memory/scalars.h"
#include "runtime/memory/shadow.h"
#include "runtime/memory/system.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <optional>

namespace tacit::runtime {
namespace {

using abi::Op;
using abi::Presence;
using abi::Step;

/// One painted byte is often a real value. This many in a row rarely are.
constexpr size_t painted_run = 4;
/// A larger size is garbage from an object that is not constructed.
constexpr uint64_t max_size = uint64_t{1} << 40U;
/// A presence, and a size of up to 127.
constexpr size_t short_head_bytes = 2;
constexpr size_t word = sizeof(uint64_t);

bool has_painted_bytes(const uint8_t* bytes, size_t count, bool text) {
  size_t run = 0;
  for (size_t i = bytes_before(abi::paint, bytes, count); i < count; ++i) {
    run = bytes[i] == abi::paint ? run + 1 : 0;
    // In UTF-8 the paint's byte only ever follows another byte that is not ASCII.
    if (run == painted_run || (text && run == 1 && (i == 0 || bytes[i - 1] < 0x80))) {
      return true;
    }
  }
  // A buffer is often one byte longer than what is written to it.
  return run > (text ? 1 : 0);
}

template <typename Word>
bool has_garbage(const Step& step, const abi::Sequence& sequence) {
  bool found = false;
  for (size_t i = 0; i < sequence.size; ++i) {
    const uint64_t value = load<Word>(sequence.values + i * sequence.stride);
    found |= (step.flags & abi::is_boolean) != 0 ? value > 1 : is_paint(value, sizeof(Word));
  }
  return found;
}

bool has_garbage(const Step& step, const abi::Sequence& sequence) {
  if (step.stride == 1 && (step.flags & abi::is_boolean) == 0) {
    return has_painted_bytes(sequence.values, sequence.size, (step.flags & abi::is_text) != 0);
  }
  return (step.flags & (abi::may_be_painted | abi::is_boolean)) != 0 &&
         with_word(step.width,
                   [&](auto each) { return has_garbage<decltype(each)>(step, sequence); });
}

class SequenceFinder {
public:
  SequenceFinder(const uint8_t* other, Memory& memory, uint8_t* room, const SampleLimits& limits,
                 abi::Sequence& result)
      : other_(other), memory_(memory), room_(room), limits_(limits), result_(result) {}

  void run(const Step& step, const uint8_t* at) {
    result_ = missing_sequence;
    if (at != nullptr) {
      find(step, at);
    }
  }

private:
  // Each of the functions that return bool sets the result, or leaves it as missing.
  bool find(const Step& step, const uint8_t* at) {
    switch (step.op) {
    case Op::array:
      return (step.flags & abi::ends_at_nul) != 0 ? text_in_place(step, at)
                                                  : elements(step, at, step.count);
    case Op::variadic: {
      const std::optional<uint64_t> size = other_size(step);
      return size && (*size > step.count ? size_only(Presence::too_long, size)
                                         : elements(step, at - step.count * word, *size));
    }
    case Op::fixed:
      return sequence(step, load<uint64_t>(at), step.count);
    case Op::counted:
      return step.layout == abi::Layout::usual
                 ? sequence(step, first_of(step, at), other_size(step))
                 : string(step, at);
    case Op::ranged:
      return sequence(step, load<uint64_t>(at), range_size(step, load<uint64_t>(at)));
    case Op::extent:
      return whole_extent(step, at);
    case Op::linked:
      return list(step, at);
    case Op::ring:
    case Op::tree:
    case Op::hashed:
      return scattered(step, at, other_size(step));
    case Op::deque:
      return scattered(step, at, size_of_deque(step, {at, other_}));
    case Op::length:
      return size_only(Presence::unwritten, other_size(step));
    case Op::deque_size:
      return size_only(Presence::unwritten, size_of_deque(step, {at, other_}));
    case Op::bit_size:
      return size_only(Presence::unwritten, bit_size(at));
    default:
      return false;
    }
  }

  static uint64_t first_of(const Step& step, const uint8_t* pointer) {
    const auto address = load<uint64_t>(pointer);
    const bool is_past =
        (step.flags & abi::is_trailing) != 0 && address != 0 && address != all_paint;
    return address + (is_past ? step.count : 0);
  }

  [[nodiscard]] std::optional<uint64_t> other_size(const Step& step) const {
    const std::optional<uint64_t> size = other_value(step, other_);
    const bool negative = size && (step.flags & abi::other_is_signed) != 0 &&
                          (*size >> (8U * step.other_width - 1)) != 0;
    return negative ? std::nullopt : size;
  }

  [[nodiscard]] std::optional<uint64_t> range_size(const Step& step, uint64_t begin) const {
    const std::optional<uint64_t> end = other_value(step, other_);
    if (!end || *end < begin || (*end - begin) % step.stride != 0) {
      return std::nullopt;
    }
    return (*end - begin) / step.stride;
  }

  // A vector<bool> holds two iterators, each a pointer to a word and a bit number.
  static std::optional<uint64_t> bit_size(const uint8_t* at) {
    if (load<uint64_t>(at) == all_paint) {
      return std::nullopt;
    }
    return (load<uint64_t>(at + 2 * word) - load<uint64_t>(at)) * 8 + load<uint32_t>(at + 3 * word);
  }

  bool size_only(Presence why, std::optional<uint64_t> size) {
    if (!size || *size > max_size) {
      return false;
    }
    result_.presence = why;
    result_.size = *size;
    return true;
  }

  /// A size of 0 says that it is unknown.
  bool too_long(uint64_t counted, std::optional<uint64_t> rest) {
    return size_only(Presence::too_long, rest ? counted + *rest : 0);
  }

  [[nodiscard]] bool fits(const Step& step, uint64_t count) const {
    return count <= limits_.max_elements && room_ + count * step.width <= limits_.end;
  }

  bool elements(const Step& step, const uint8_t* first, uint64_t count) {
    if (step.width == 0 || !fits(step, count)) {
      return size_only(step.width == 0 ? Presence::unwritten : Presence::too_long, count);
    }
    return found_at(step, first + (step.stride == step.width ? 0 : step.element_offset),
                    step.stride, count);
  }

  /// Only their number counts if any is not initialised.
  bool found_at(const Step& step, const uint8_t* first, uint32_t stride, uint64_t count) {
    result_.size = count;
    result_.values = count == 0 ? result_.values : first;
    result_.stride = stride;
    result_.presence = has_garbage(step, result_) ? Presence::unwritten : Presence::present;
    return true;
  }

  bool text(const Step& step, const uint8_t* first, size_t size) {
    return !has_painted_bytes(first, size, true) && elements(step, first, size);
  }

  bool text_in_place(const Step& step, const uint8_t* first) {
    return text(step, first, bytes_before(0, first, step.count));
  }

  /// A C string, which ends at `limit` if that is given, and is missing if it never ends.
  bool text_behind(const Step& step, uintptr_t address, std::optional<uint64_t> limit) {
    const size_t most = std::min<size_t>(limit.value_or(SIZE_MAX), limits_.max_elements + 1);
    if (room_ + most <= limits_.end && find_plain_text(step, address, most, memory_, result_)) {
      return true;
    }
    const Extent extent = memory_.extent(address);
    size_t size = 0;
    // Page by page, because the string may end just before memory that cannot be read.
    while (size < most) {
      const size_t piece =
          std::min({most - size, extent.bytes - size, page_bytes - (address + size) % page_bytes});
      Extent rest = extent;
      rest.bytes -= size;
      const uint8_t* bytes = memory_.view(address + size, piece, rest);
      if (bytes == nullptr) {
        return false;
      }
      const size_t found = bytes_before(0, bytes, piece);
      size += found;
      if (found < piece) {
        break;
      }
    }
    const uint8_t* first = memory_.view(address, size, extent);
    if (first != nullptr && size > limits_.max_elements && !has_painted_bytes(first, size, true)) {
      Extent beyond = extent;
      beyond.bytes -= size;
      return too_long(size, rest_of_text(step, address + size, limit.value_or(max_size) - size,
                                         beyond, memory_));
    }
    return first != nullptr && text(step, first, size);
  }

  bool sequence(const Step& step, uintptr_t address, std::optional<uint64_t> count) {
    if (!count || *count > max_size || address == all_paint) {
      return false;
    }
    if ((step.flags & abi::ends_at_nul) != 0) {
      return text_behind(step, address, count);
    }
    if (*count == 0) {
      return size_only(step.width == 0 ? Presence::unwritten : Presence::present, 0);
    }
    const Extent extent = memory_.extent(address);
    if (*count > extent.bytes / step.stride) {
      return false;
    }
    const bool wanted = step.width != 0 && fits(step, *count);
    const uint8_t* first = memory_.view(address, wanted ? *count * step.stride : 1, extent);
    return first != nullptr && elements(step, first, *count);
  }

  bool string(const Step& step, const uint8_t* at) {
    const std::optional<Characters> found = characters_of(step, at, memory_);
    return found && (found->in_place != nullptr ? elements(step, found->in_place, found->count)
                                                : sequence(step, found->address, found->count));
  }

  bool whole_extent(const Step& step, const uint8_t* pointer) {
    const uint64_t address = first_of(step, pointer);
    if ((step.flags & abi::ends_at_nul) != 0) {
      return text_behind(step, address, std::nullopt);
    }
    const Extent extent = memory_.extent(address);
    const auto shares_block = [&](uintptr_t other) {
      const Extent others = memory_.extent(other);
      return others.exact && other + others.bytes == address + extent.bytes;
    };
    // A pointer into its own block is to a buffer within an object, and other fields follow that.
    return extent.exact && !shares_block(address_of(pointer)) &&
           ((step.flags & abi::whole_block) == 0 || !shares_block(address - 1)) &&
           sequence(step, address, extent.bytes / step.stride);
  }

  /// Nodes up to null, or back to the first. Any other cycle makes the list missing.
  bool list(const Step& step, const uint8_t* at) {
    const auto first = load<uint64_t>(at);
    const size_t most = std::min(limits_.max_elements, max_plain_nodes);
    if (room_ + most * word <= limits_.end &&
        find_plain_list(step, first, most, memory_, room_, result_)) {
      return true;
    }
    // The old ABI's list is itself a node of its ring, which has no element.
    const uint64_t heads = step.layout == abi::Layout::old_abi ? 1 : 0;
    Step link = step;
    link.stride = heads == 0 ? step.stride : word;
    uintptr_t landmark = 0; // Brent's cycle detection
    uint64_t count = 0;
    const bool gathers = heads == 0 && step.width != 0;
    for (uintptr_t node = first; node != 0 && (node != first || count == 0); ++count) {
      if (count > limits_.max_elements) {
        return too_long(count - heads, rest_of_list(link, node, first, memory_));
      }
      const uint8_t* bytes = memory_.peek(node, link.stride);
      if (bytes == nullptr || node == landmark) {
        return false;
      }
      if (gathers && fits(step, count + 1)) {
        store(room_ + count * step.width, load_unsigned(bytes + step.element_offset, step.width));
      }
      landmark = (count & (count - 1)) == 0 ? node : landmark;
      node = load<uint64_t>(bytes + step.other_offset);
    }
    return gathers && fits(step, count) ? found_at(step, room_, step.width, count)
                                        : scattered(step, at, count - heads);
  }

  bool scattered(const Step& step, const uint8_t* at, std::optional<uint64_t> count) {
    if (!count || !fits(step, *count) || (step.op == Op::hashed && *count > max_hashed_elements)) {
      return size_only(Presence::too_long, count);
    }
    if (step.width == 0) {
      return size_only(Presence::unwritten, count);
    }
    return copy_elements(step, {at, other_}, *count, memory_, room_) &&
           found_at(step, room_, step.width, *count);
  }

  const uint8_t* other_;
  Memory& memory_;
  uint8_t* room_;
  const SampleLimits& limits_;
  abi::Sequence& result_;
};

} // namespace

void find_sequence(const Step& step, Operands operands, Memory& memory, uint8_t* room,
                   const SampleLimits& limits, abi::Sequence& result) {
  SequenceFinder(operands.other, memory, room, limits, result).run(step, operands.at);
}

void pack_elements(const abi::Sequence& sequence, unsigned width, uint8_t* to) {
  if (sequence.stride == width) {
    copy_bytes(to, sequence.values, sequence.size * width);
    return;
  }
  with_word(width, [&](auto each) {
    for (size_t i = 0; i < sequence.size; ++i) {
      store(to + i * sizeof each, load<decltype(each)>(sequence.values + i * sequence.stride));
    }
  });
}

uint8_t* write_sequence(const Step& step, Operands operands, Memory& memory, uint8_t* out,
                        SampleLimits limits) {
  abi::Sequence found;
  uint8_t* const room = out + short_head_bytes;
  find_sequence(step, operands, memory, room, {limits.max_elements, limits.end + short_head_bytes},
                found);
  *out++ = static_cast<uint8_t>(found.presence);
  if (found.presence != Presence::present) {
    return found.presence == Presence::missing ? out : base::put_varint(out, found.size);
  }
  assert((found.size == 0 || room + found.size * step.width <= limits.end + short_head_bytes) &&
         "elements that do not fit are not present");
  const size_t bytes = found.size * step.width;
  // Gathered elements make way for a longer size.
  if (const size_t shift = (std::bit_width(found.size | 1U) - 1U) / 7;
      found.values == room && shift > 0) {
    for (size_t i = bytes; i-- > 0;) {
      room[i + shift] = room[i];
    }
  }
  out = base::put_varint(out, found.size);
  if (found.values != room) {
    pack_elements(found, step.width, out);
  }
  return out + bytes;
}

} // namespace tacit::runtime
