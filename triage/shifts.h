// A shift is a fact that far more of the given runs show than of the training runs that came to the
// same place. Nearly every correct run on a new input shows something new, but each shows something
// else. A fault shows the same thing each time.
#pragma once

#include "analysis/fact_counts.h"
#include "triage/subsets.h"

namespace tacit::triage {

class Shifts {
public:
  /// Several threads may call it at once.
  void add(const analysis::RunFacts& facts, const trace::Run& run);
  /// For each run that takes part in a shift, the clearest: its weight in nats, and what it is.
  [[nodiscard]] std::map<Position, std::pair<double, std::string>>
  clearest(const analysis::FactCounts& training) const;

private:
  struct Shown {
    analysis::Fact fact;
    std::string words;
  };

  std::mutex mutex_;
  analysis::FactCounts counts_;
  std::vector<Shown> facts_;
  boost::unordered_flat_map<uint64_t, size_t> numbers_; ///< of those, by their answers
  std::map<Position, boost::dynamic_bitset<>> runs_;    ///< the numbers that each shows
};

} // namespace tacit::triage
