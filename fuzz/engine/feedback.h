// Turns the blocks that an input ran into the counters that libFuzzer steers by.
//
// libFuzzer builds on the inputs that have a new feature. So whatever an input covers
// while it also runs a changed block is a feature once more, and so is each block that two versions
// run a different number of times: a change that has not got out yet. So is each function whose
// results differ between the versions.
#pragma once

#include "fuzz/engine/executor.h"

#include <array>

namespace tacit::fuzz {

class Feedback {
public:
  using Hits = std::span<const abi::Exchange::Hit>;

  /// `old` is empty if there is nothing to steer toward.
  Feedback(std::span<const uint64_t> blocks, std::span<const uint64_t> old);

  /// They start at 0 for each input.
  [[nodiscard]] std::span<uint8_t> counters() { return counters_; }

  struct Signs {
    bool is_on_target = false;   ///< it ran a changed block, or the versions went different ways
    bool is_lead = false;        ///< it has such a feature that no input had before
    bool does_more_work = false; ///< the new version ran some block far more often than the old
    uint64_t changes = 0;        ///< a hash of which changed blocks it ran
  };
  Signs add(Hits hits, Hits old_hits);
  /// Whether some code has changed, and these hits of the new version avoid it. The old one then
  /// goes the same way, unless its data differ.
  [[nodiscard]] bool avoids_changes(Hits hits) const;
  /// Whether that is a block of the new version which the old one lacks.
  [[nodiscard]] bool is_changed(uint32_t block) const {
    return block < numbers_[0].size() && is_changed_[numbers_[0][block]] != 0 &&
           is_result_[numbers_[0][block]] == 0;
  }

private:
  static constexpr size_t target_counters = size_t{1} << 15U;

  void set_feature(size_t counter, uint8_t value, Signs& signs);

  std::array<std::vector<uint32_t>, 2> numbers_; ///< of each version's blocks, among all
  std::vector<uint8_t> is_changed_;
  std::vector<uint8_t> is_result_; ///< see abi::result_bit
  std::vector<uint8_t> was_set_;   ///< for each counter, by set_feature
  bool has_changes_ = false;
  std::vector<uint32_t> inputs_; ///< that have run each changed block
  std::vector<uint8_t> old_counts_;
  std::vector<uint8_t> counters_; ///< for each block twice, and then those for the targets
};

} // namespace tacit::fuzz
