// Logistic regression on the traits of runs, by LIBLINEAR.
#pragma once

#include "triage/traits.h"

namespace tacit::triage {

class Classifier {
public:
  /// It needs a run of each kind. The unlabelled ones help to place the threshold.
  Classifier(std::span<const Traits> passing, std::span<const Traits> failing,
             std::span<const Traits> unlabelled = {});

  [[nodiscard]] double probability_of_failure(const Traits& run) const;

private:
  Traits weights_;
  double threshold_ = 0;
  double spread_ = 1;
};

} // namespace tacit::triage
