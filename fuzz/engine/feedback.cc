#include "fuzz/engine/feedback.h"

#include "base/text.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace tacit::fuzz {

using namespace base;

namespace {

/// As counts, these fall in different ranges, and so are different features.
enum Gap : uint8_t { more = 1, less = 2, far_more = 8 };

Gap gap_between(uint8_t count, uint8_t old_count) {
  constexpr int margin = 32;
  return count < old_count ? less : count > 2 * old_count + margin ? far_more : more;
}

} // namespace

Feedback::Feedback(std::span<const uint64_t> blocks, std::span<const uint64_t> old) {
  std::unordered_map<uint64_t, uint32_t> numbers;
  std::vector<unsigned> versions;
  for (size_t version = 0; version < numbers_.size(); ++version) {
    for (const uint64_t hash : version == 0 ? blocks : old) {
      const uint32_t number = numbers.try_emplace(hash, numbers.size()).first->second;
      numbers_[version].push_back(number);
      versions.resize(numbers.size());
      versions[number] |= 1U << version;
      is_result_.resize(numbers.size());
      is_result_[number] = (hash & abi::result_bit) != 0 ? 1 : 0;
    }
  }
  for (const unsigned both : versions) {
    is_changed_.push_back(!old.empty() && both != 3 ? 1 : 0);
  }
  has_changes_ = std::ranges::count(is_changed_, 1) > 0;
  inputs_.resize(numbers.size());
  old_counts_.resize(numbers.size());
  counters_.resize(old.empty() ? numbers.size() : 2 * numbers.size() + target_counters);
  was_set_.resize(counters_.size());
}

void Feedback::set_feature(size_t counter, uint8_t value, Novelty& novelty) {
  counters_[counter] = value;
  novelty.is_new_divergence = std::exchange(was_set_[counter], 1) == 0 || novelty.is_new_divergence;
}

Feedback::Novelty Feedback::add(Hits hits, Hits old_hits) {
  Novelty novelty;
  const size_t blocks = is_changed_.size();
  std::optional<uint32_t> rarest;
  const auto visit = [&](auto each) {
    for (size_t version = 0; version < numbers_.size(); ++version) {
      for (const abi::Exchange::Hit hit : version == 0 ? hits : old_hits) {
        if (hit.block < numbers_[version].size()) {
          each(numbers_[version][hit.block], version, static_cast<uint8_t>(hit.count));
        }
      }
    }
  };
  visit([&](uint32_t block, size_t version, uint8_t count) {
    (version == 0 ? counters_ : old_counts_)[block] += count;
    if (is_changed_[block] != 0 && is_result_[block] == 0) {
      novelty.changes += mix_hash(1, block);
      rarest = ++inputs_[block] < (rarest ? inputs_[*rarest] : UINT32_MAX) ? block : rarest;
    }
  });
  if (!numbers_[1].empty() && !old_hits.empty()) {
    novelty.is_on_target = rarest.has_value();
    visit([&](uint32_t block, size_t /*version*/, uint8_t /*count*/) {
      const bool is_block = is_result_[block] == 0;
      if (is_changed_[block] == 0 && counters_[block] != old_counts_[block]) {
        const Gap gap = is_block ? gap_between(counters_[block], old_counts_[block]) : more;
        set_feature(blocks + block, gap, novelty);
        novelty.does_more_work = novelty.does_more_work || gap == far_more;
        novelty.is_on_target = novelty.is_on_target || is_block;
      }
      if (rarest && is_block) {
        set_feature(2 * blocks + (mix_hash(0, *rarest) / 2 + block) % target_counters, 1, novelty);
      }
    });
  }
  visit([&](uint32_t block, size_t /*version*/, uint8_t /*count*/) {
    const uint8_t most = std::max(counters_[block], std::exchange(old_counts_[block], 0));
    counters_[block] = is_result_[block] == 0 ? most : 0;
  });
  return novelty;
}

bool Feedback::avoids_changes(Hits hits) const {
  return has_changes_ && !hits.empty() && std::ranges::none_of(hits, [&](abi::Exchange::Hit hit) {
           return hit.block >= numbers_[0].size() || is_changed_[numbers_[0][hit.block]] != 0;
         });
}

} // namespace tacit::fuzz
