// Finds the variables that differ between runs on one input: clocks, seeds, process ids.
#pragma once

#include "spec/file/spec.h"
#include "trace/model/run.h"

#include <map>
#include <set>

namespace tacit::analysis {

/// The sums of a run's values at each point, by the point's identity.
using RunDigest = std::map<uint64_t, trace::PointSums>;

/// Adds a block to the sums that do not depend on the order of the samples.
void add_to_digest(const trace::PointPtr& point, const trace::Block& block, trace::PointSums& sums);

struct PointVariable {
  const trace::Point* point;
  const trace::Variable* variable;
};

/// The variables of `run` that have other values in a repeat of it. A flag that follows from random
/// inputs is often true as many times, but seldom in the same calls. So if `has_order` is set, the
/// order of a variable's values counts in the functions that have another unsteady variable.
std::vector<PointVariable> unsteady_between(const RunDigest& run, const RunDigest& repeat,
                                            bool has_order);

/// Finds repeats among the runs that a spec is learned from.
class Steadiness {
public:
  void add(const trace::Run& run, RunDigest digest);
  [[nodiscard]] std::vector<spec::Unsteady> unsteady() const;

  /// The runs that have one command, test and input, and made the same calls.
  struct Repeats {
    RunDigest first;
    std::set<spec::Unsteady> differing;
  };
  [[nodiscard]] const std::map<uint64_t, Repeats>& repeats() const { return repeats_; }
  void add(uint64_t key, Repeats more);

private:
  std::map<uint64_t, Repeats> repeats_;
};

} // namespace tacit::analysis
