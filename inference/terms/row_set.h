#pragma once

#include "base/kernels.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <vector>

namespace tacit::inference {

/// A set of row numbers, as bits.
class RowSet {
public:
  RowSet() = default;

  /// The rows below `rows` that pass the test.
  template <typename Test>
  RowSet(size_t rows, Test test) : words_((rows + word_bits - 1) / word_bits) {
    for (size_t first = 0; first < rows; first += word_bits) {
      uint64_t word = 0;
      for (size_t bit = 0; bit < std::min(word_bits, rows - first); ++bit) {
        word |= uint64_t{test(first + bit) ? 1U : 0U} << bit;
      }
      words_[first / word_bits] = word;
    }
  }

  [[nodiscard]] bool contains(size_t row) const {
    return (words_[row / word_bits] >> (row % word_bits) & 1U) != 0;
  }
  [[nodiscard]] size_t count() const { return common(*this); }
  [[nodiscard]] size_t common(const RowSet& other) const {
    assert(words_.size() <= other.words_.size() && "the sets are over different rows");
    return base::count_common(words_, other.words_.data());
  }

  [[nodiscard]] RowSet operator&(RowSet other) const {
    assert(words_.size() == other.words_.size() && "the sets are over different rows");
    for (size_t i = 0; i < words_.size(); ++i) {
      other.words_[i] &= words_[i];
    }
    return other;
  }

  [[nodiscard]] RowSet without(RowSet other) const {
    assert(words_.size() == other.words_.size() && "the sets are over different rows");
    for (size_t i = 0; i < words_.size(); ++i) {
      other.words_[i] = words_[i] & ~other.words_[i];
    }
    return other;
  }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (size_t i = 0; i < words_.size(); ++i) {
      for (uint64_t word = words_[i]; word != 0; word &= word - 1) {
        visit(static_cast<uint32_t>(i * word_bits + static_cast<size_t>(std::countr_zero(word))));
      }
    }
  }

  auto operator<=>(const RowSet&) const = default;

private:
  static constexpr size_t word_bits = 64;
  std::vector<uint64_t> words_;
};

} // namespace tacit::inference
