#include "runtime/memory/containers.h"

#include <algorithm>
#include <bit>

namespace tacit::runtime {
namespace {

using abi::Layout;
using abi::Op;
using abi::Step;

uint64_t word_at(const uint8_t* bytes, size_t index) {
  return load<uint64_t>(bytes + index * sizeof(uint64_t));
}

class ElementCopier {
public:
  ElementCopier(const Step& step, uint64_t count, Memory& memory, uint8_t* out)
      : step_(step), count_(count), memory_(memory), out_(out) {}

  bool list(uintptr_t node, size_t next) {
    for (size_t i = 0; i < count_; ++i) {
      const uint8_t* bytes = memory_.peek(node, step_.stride);
      if (bytes == nullptr) {
        return false;
      }
      put(value_in(bytes));
      node = load<uint64_t>(bytes + next);
    }
    return true;
  }

  /// `left` is the number of that word in a node, and the right child follows it.
  bool tree(uintptr_t node, size_t left) {
    std::array<uintptr_t, 64> above; // a red-black tree is at most twice as deep as a balanced one
    size_t depth = 0;
    for (size_t done = 0; done < count_;) {
      const bool descends = node != 0;
      if (depth == (descends ? above.size() : 0)) {
        return false;
      }
      const uint8_t* bytes = memory_.peek(descends ? node : above[--depth], step_.stride);
      if (bytes == nullptr) {
        return false;
      }
      if (descends) {
        above[depth++] = node;
      } else {
        put(value_in(bytes));
        ++done;
      }
      node = word_at(bytes, descends ? left : left + 1);
    }
    return true;
  }

  bool hashed(uintptr_t node) {
    struct Entry {
      uint64_t rank;
      uint64_t value;
    };
    const auto key = std::bit_cast<abi::Key>(step_.count);
    const uint64_t sign = key.is_signed ? uint64_t{1} << (8U * key.width - 1) : 0;
    std::array<Entry, max_hashed_elements> entries;
    for (size_t i = 0; i < count_; ++i) {
      const uint8_t* bytes = memory_.peek(node, step_.stride);
      if (bytes == nullptr) {
        return false;
      }
      entries[i] = {load_unsigned(bytes + key.offset, key.width) ^ sign, value_in(bytes)};
      node = word_at(bytes, 0);
    }
    const std::span sorted(entries.data(), count_);
    std::ranges::make_heap(sorted, {}, order_of<Entry>);
    std::ranges::sort_heap(sorted, {}, order_of<Entry>);
    for (const Entry& entry : sorted) {
      put(entry.value);
    }
    return true;
  }

  /// `map` is an array of pointers to blocks, and `first` counts from the start of its first block.
  bool blocks(uintptr_t map, uint64_t first, uint64_t per_block) {
    for (uint64_t i = first; i < first + count_; ++i) {
      const uint8_t* block =
          per_block == 0 ? nullptr : memory_.peek(map + i / per_block * sizeof map, sizeof map);
      const uint8_t* bytes =
          block == nullptr
              ? nullptr
              : memory_.peek(word_at(block, 0) + i % per_block * step_.stride, step_.stride);
      if (bytes == nullptr) {
        return false;
      }
      put(value_in(bytes));
    }
    return true;
  }

private:
  template <typename Entry>
  static std::pair<uint64_t, uint64_t> order_of(const Entry& entry) {
    return {entry.rank, entry.value};
  }

  [[nodiscard]] uint64_t value_in(const uint8_t* node) const {
    return load_unsigned(node + step_.element_offset, step_.width);
  }

  void put(uint64_t value) {
    store(out_, value);
    out_ += step_.width;
  }

  const Step& step_;
  uint64_t count_;
  Memory& memory_;
  uint8_t* out_;
};

// libstdc++'s deque holds two iterators, each of these pointers.
enum DequeWord : uint8_t { current, block_begin, block_end, map_entry, second_iterator };

} // namespace

std::optional<Characters> characters_of(const Step& step, const uint8_t* at, Memory& memory) {
  constexpr size_t three_words = 3 * sizeof(uint64_t);
  if (step.layout == Layout::old_abi) { // the size, the capacity and a count come before the text
    const uint64_t address = word_at(at, 0);
    const uint8_t* header = memory.peek(address - three_words, three_words);
    return header == nullptr ? std::nullopt
                             : std::optional(Characters{nullptr, address, word_at(header, 0)});
  }
  if ((at[0] & 1U) != 0) {
    return Characters{nullptr, word_at(at, 2), word_at(at, 1)};
  }
  const uint64_t count = at[0] >> 1U;
  return (count + 1) * step.stride < three_words
             ? std::optional(Characters{at + step.stride, 0, count})
             : std::nullopt;
}

std::optional<uint64_t> size_of_deque(const Step& step, Operands operands) {
  if (word_at(operands.at, 0) == all_paint) {
    return std::nullopt;
  }
  if (step.layout == Layout::libcxx) { // the size follows the index of the first element
    return word_at(operands.other, 1);
  }
  const auto first = [&](size_t word) { return word_at(operands.at, word); };
  const auto last = [&](size_t word) { return word_at(operands.at, second_iterator + word); };
  const uint64_t blocks = (last(map_entry) - first(map_entry)) / sizeof(uint64_t);
  return (blocks * (first(block_end) - first(block_begin)) + (last(current) - last(block_begin)) -
          (first(current) - first(block_begin))) /
         step.stride;
}

bool copy_elements(const Step& step, Operands operands, uint64_t count, Memory& memory,
                   uint8_t* out) {
  ElementCopier copier(step, count, memory, out);
  const bool is_libcxx = step.layout == Layout::libcxx;
  const auto word = [&](size_t index) { return word_at(operands.at, index); };
  switch (step.op) {
  case Op::linked:
    return copier.list(word(0), step.other_offset);
  case Op::ring:
    return copier.list(word(0), is_libcxx ? sizeof(uint64_t) : 0);
  case Op::tree:
    return copier.tree(word(0), is_libcxx ? 0 : 2);
  case Op::hashed:
    return copier.hashed(word(0));
  default:
    return is_libcxx
               ? copier.blocks(word(0), word_at(operands.other, 0),
                               step.stride < 256 ? 4096 / step.stride : 16)
               : copier.blocks(word(map_entry), (word(current) - word(block_begin)) / step.stride,
                               (word(block_end) - word(block_begin)) / step.stride);
  }
}

} // namespace tacit::runtime
