// The cached summary of a base's run: just enough to tell that another run is identical to it. On
// any mismatch the base is run again, so a stale baseline cannot fail a change.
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

  /// If that run has all of the base's tests, and they are identical, returns its additional tests.
  [[nodiscard]] std::optional<std::vector<const Test*>> match(const Observation& run) const;
};

Baseline summarize(const Observation& base, const NoisyObservations& noise);
std::string encode_baseline(const Baseline& baseline);
Baseline decode_baseline(std::string_view bytes);

} // namespace tacit::compare
