// Aligns two sequences that are mostly the same, as `diff` does.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace tacit::compare {

/// A stretch where they differ. Between two gaps, they match item by item.
struct Gap {
  size_t old_begin;
  size_t old_end;
  size_t new_begin;
  size_t new_end;

  [[nodiscard]] bool is_even() const { return old_end - old_begin == new_end - new_begin; }
};

/// Returns the gaps in nearly linear time, so they may not be minimal.
std::vector<Gap> align(std::span<const uint64_t> old, std::span<const uint64_t> now);

} // namespace tacit::compare
