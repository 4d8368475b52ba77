// Lets through only the rows that change a summary. However many samples a run has, those few rows
// stand for them all: whatever the families conclude from the summaries holds of every sample.
#pragma once

#include "inference/summaries.h"

namespace tacit {

class Sieve {
public:
  explicit Sieve(const PointPtr& point);
  ~Sieve();

  /// Sorted, and each once.
  Witnesses add(const Block& block);

private:
  struct Plan;
  class Part;

  static std::shared_ptr<const Plan> plan_for(const PointPtr& point);

  std::shared_ptr<const Plan> plan_;
  std::vector<Part> parts_;        ///< for all rows, and then for each premise
  std::vector<uint8_t> cut_short_; ///< for each column, the ways that it was seen to be too long
};

} // namespace tacit
