// Turns the blocks that an input ran into the counters that libFuzzer steers by.
//
// libFuzzer keeps the inputs that have a new feature, so extra features direct it toward a change.
// Whatever an input covers while it also runs a changed block counts as a second feature. So does
// each block that the two versions run a different number of times, which is a difference that has
// not reached the output yet. And so does each function whose results differ between the versions.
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

  struct Novelty {
    bool is_on_target = false; ///< it ran a changed block, or the versions took different paths
    bool is_new_divergence = false; ///< it did so in a way that no earlier input did
    bool does_more_work = false;    ///< the new version ran some block far more often than the old
    uint64_t changes = 0;           ///< a hash of which changed blocks it ran
  };
  Novelty add(Hits hits, Hits old_hits);
  /// Whether some code has changed, and these hits of the new version avoid all of it. The old
  /// version then takes the same path, unless its data differ.
  [[nodiscard]] bool avoids_changes(Hits hits) const;
  /// Whether that is a block of the new version which the old one lacks.
  [[nodiscard]] bool is_changed(uint32_t block) const {
    return block < numbers_[0].size() && is_changed_[numbers_[0][block]] != 0 &&
           is_result_[numbers_[0][block]] == 0;
  }

private:
  static constexpr size_t target_counters = size_t{1} << 15U;

  void set_feature(size_t counter, uint8_t value, Novelty& novelty);

  /// For each version's blocks, their indices among all blocks.
  std::array<std::vector<uint32_t>, 2> numbers_;
  std::vector<uint8_t> is_changed_;
  std::vector<uint8_t> is_result_; ///< see abi::result_bit
  std::vector<uint8_t> was_set_;   ///< for each counter, by set_feature
  bool has_changes_ = false;
  std::vector<uint32_t> inputs_; ///< for each changed block, how many inputs have run it
  std::vector<uint8_t> old_counts_;
  std::vector<uint8_t> counters_; ///< two for each block, and then `target_counters` more
};

} // namespace tacit::fuzz
