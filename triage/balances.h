// A balance says that one exit is never taken more often than another: say, a parser starts a node
// no more often than it finishes one. A fault that skips or repeats a step breaks one, although
// such a run may show no value that is new.
#pragma once

#include "analysis/exit_counts.h"

#include <optional>

namespace tacit::triage {

class Balances {
public:
  explicit Balances(const analysis::ExitTable& training);

  /// Of those that the run breaks, the firmest: its weight in nats, and how it broke.
  [[nodiscard]] std::optional<std::pair<double, std::string>>
  firmest_broken(const analysis::ExitCounts& run) const;

private:
  struct Balance {
    uint32_t lesser;
    uint32_t greater;
    uint32_t equal_runs; ///< in which both were taken, and equally often
    float nats;
  };

  std::vector<std::string> exits_;
  std::vector<Balance> balances_; ///< the firmest first
};

} // namespace tacit::triage
