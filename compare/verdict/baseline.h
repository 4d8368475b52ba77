// What is kept of a base: enough to tell that a run is the same in every way, and no more. Whatever
// else a run is, the base has to be run again, so a stale baseline cannot fail a change.
#pragma once

#include "compare/verdict/noise_record.h"

namespace tacit::compare {

struct Baseline {
  struct Summary {
    uint64_t key;
    uint64_t digest; ///< of all but the noise
    uint64_t work;
    uint64_t depth;
    std::set<uint64_t> noise;
  };

  std::vector<Summary> tests;
  Costs costs;
  Build build;
  uint64_t environment = 0;
  std::vector<std::string> noise_names;

  /// The new tests of that run, if all of the base's are in it, and are the same.
  [[nodiscard]] std::optional<std::vector<const Test*>> match(const Observation& run) const;
};

Baseline summarize(const Observation& base, const NoisyObservations& noise);
std::string encode_baseline(const Baseline& baseline);
Baseline decode_baseline(std::string_view bytes);

} // namespace tacit::compare
