// Predicts a line's worth, which is how likely a fault is to break it, and its risk, which is how
// likely a correct run is to. Both are log-linear in the features that features.def lists.
#pragma once

#include "inference/search/line_facts.h"
#include "inference/search/weights.h"

namespace tacit::inference {

using Features = std::vector<float>;

struct Appraisal {
  double worth = 0; ///< 1 for a typical line, and 0 for one that says nothing about the code
  double merit = 0; ///< its worth divided by its risk
};

Features features_of(const LineFacts& line, const Support& support);
Appraisal appraise(const Features& features, const Weights& weights);

/// For Daikon's traces and for tables, where only the line's form and its support are known.
Appraisal appraise_without_code(const Candidate& candidate, const trace::Point& point,
                                const Support& support);

} // namespace tacit::inference
