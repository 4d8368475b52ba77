#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

namespace tacit::runtime {

struct Range {
  std::atomic<uintptr_t> begin;
  std::atomic<uintptr_t> end;
  std::atomic<uintptr_t> owner;
};

/// A short list of address ranges that is only appended to, so readers need no lock.
class Ranges {
public:
  /// Returns false if the list is full.
  bool add(uintptr_t begin, uintptr_t end, uintptr_t owner) {
    const size_t index = used_.fetch_add(1);
    if (index >= ranges_.size()) {
      return false;
    }
    ranges_[index].owner = owner;
    ranges_[index].begin = begin;
    ranges_[index].end = end;
    return true;
  }

  std::span<Range> all() {
    return {ranges_.data(), std::min(used_.load(std::memory_order_relaxed), ranges_.size())};
  }

  /// One that holds any of those bytes, or null.
  Range* find(uintptr_t begin, size_t bytes = 1) {
    for (Range& range : all()) {
      if (begin < range.end && range.begin < begin + bytes) {
        return &range;
      }
    }
    return nullptr;
  }

private:
  std::array<Range, 128> ranges_;
  std::atomic<size_t> used_;
};

} // namespace tacit::runtime
