// All that the training runs showed at one place, as one block of distinct rows.
#pragma once

#include "inference/evidence/evidence.h"
#include "inference/terms/terms.h"

namespace tacit::inference {

/// Runs are dealt into this many folds, to measure the spec on runs that it was not learned from.
inline constexpr size_t fold_count = 10;
/// In place of a fold: no run is left out.
inline constexpr size_t no_fold = fold_count;

inline size_t fold_of(size_t run) {
  return run % fold_count;
}

struct Samples {
  struct Visit {
    uint32_t run;
    std::vector<uint32_t> rows;
    uint64_t unkept = 0; ///< samples that the rows stand for
  };

  trace::PointPtr point; ///< with the variables of all its variants
  Retention retention = Retention::complete;
  trace::Block block;
  std::vector<uint64_t> counts;   ///< of each row's samples
  std::vector<uint8_t> only_fold; ///< of each row: the one fold whose runs have it, or `no_fold`
  std::vector<Visit> visits;
};

Samples gather(std::span<const Variant* const> variants, const Runs& runs);

} // namespace tacit::inference
