// What has varied between runs of the base.
//
// Noise masks the one observation that varied. But a value that has few outcomes, such as a flag
// that depends on a random input, is often the same in a few runs. Among thousands of calls, some
// would pass for a change. So once several calls of a function have varied only now and then, or
// many have varied at all, that result of the function is noise in the whole test.
#pragma once

#include "compare/verdict/differences.h"

namespace tacit::compare {

/// The observations of each test that were seen to vary.
using NoisyObservations = std::map<const Test*, std::set<uint64_t>>;

/// Identifies the kind of a discrepancy: one facet of one function, or one of the other
/// observations.
uint64_t kind_of(const Discrepancy& each);

class NoiseRecord {
public:
  /// Takes the discrepancies between the base's first run and a later one.
  void add_run(std::span<const Discrepancy> varying);

  [[nodiscard]] bool masks(const Discrepancy& each) const;
  /// Whether another observation of its kind has varied in its test.
  [[nodiscard]] bool casts_doubt_on(const Discrepancy& each) const;
  /// Whether something in the test has varied that was steady in the first runs.
  [[nodiscard]] bool varies_now_and_then(const Test* test) const {
    return unsteady_.contains(test);
  }
  [[nodiscard]] const NoisyObservations& observations() const { return observations_; }

private:
  size_t runs_ = 0;
  NoisyObservations observations_;
  struct Count {
    size_t all = 0;
    size_t late = 0; ///< those that were steady in the first runs
  };
  std::map<std::pair<const Test*, uint64_t>, Count> kinds_;
  std::set<const Test*> unsteady_;
};

} // namespace tacit::compare
