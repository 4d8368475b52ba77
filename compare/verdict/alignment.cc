// At a mismatch, both sequences are searched in step for the nearest place where they agree again.
#include "compare/verdict/alignment.h"

#include "base/text.h"

#include <cassert>
#include <unordered_map>

namespace tacit::compare {
namespace {

/// A single item may agree by chance. Fewer than this are enough only where both sequences end.
constexpr size_t items_of_a_match = 3;

uint64_t window_at(std::span<const uint64_t> items, size_t at) {
  uint64_t hash = 0;
  for (const uint64_t item : items.subspan(at, std::min(items_of_a_match, items.size() - at))) {
    hash = base::mix_hash(hash, item);
  }
  return hash;
}

/// The lengths of the gap at the start of both sequences.
std::pair<size_t, size_t> find_agreement(std::span<const uint64_t> old,
                                         std::span<const uint64_t> now) {
  std::unordered_map<uint64_t, size_t> in_old;
  std::unordered_map<uint64_t, size_t> in_new;
  for (size_t at = 0;; ++at) {
    const uint64_t old_window = window_at(old, std::min(at, old.size()));
    const uint64_t new_window = window_at(now, std::min(at, now.size()));
    in_old.emplace(old_window, std::min(at, old.size()));
    in_new.emplace(new_window, std::min(at, now.size()));
    if (old_window == new_window) {
      return {std::min(at, old.size()), std::min(at, now.size())};
    }
    if (const auto found = in_new.find(old_window); found != in_new.end() && at < old.size()) {
      return {at, found->second};
    }
    if (const auto found = in_old.find(new_window); found != in_old.end() && at < now.size()) {
      return {found->second, at};
    }
  }
}

/// Single items within it may still match, at the same distance from its start or from its end.
void add_gap(Gap gap, std::span<const uint64_t> old, std::span<const uint64_t> now,
             std::vector<Gap>& gaps) {
  while (gap.old_end > gap.old_begin && gap.new_end > gap.new_begin &&
         old[gap.old_end - 1] == now[gap.new_end - 1]) {
    --gap.old_end;
    --gap.new_end;
  }
  if (!gap.is_even()) {
    gaps.push_back(gap);
    return;
  }
  for (size_t i = gap.old_begin, k = gap.new_begin; i < gap.old_end; ++i, ++k) {
    if (old[i] != now[k]) {
      gaps.push_back({i, i + 1, k, k + 1});
    }
  }
}

} // namespace

std::vector<Gap> align(std::span<const uint64_t> old, std::span<const uint64_t> now) {
  std::vector<Gap> gaps;
  for (size_t i = 0, k = 0; i < old.size() || k < now.size();) {
    if (i < old.size() && k < now.size() && old[i] == now[k]) {
      ++i;
      ++k;
      continue;
    }
    const auto [old_size, new_size] = find_agreement(old.subspan(i), now.subspan(k));
    add_gap({i, i + old_size, k, k + new_size}, old, now, gaps);
    assert(old_size + new_size > 0 && "a mismatch must make progress");
    i += old_size;
    k += new_size;
  }
  return gaps;
}

} // namespace tacit::compare
