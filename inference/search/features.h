// How likely a fault is to break a line, and how likely a correct run is. features.def lists what
// those are told from.
#pragma once

#include "inference/search/line_facts.h"
#include "inference/search/weights.h"

namespace tacit::inference {

using Features = std::vector<float>;

struct Appraisal {
  double worth = 0; ///< 1 for a usual line, and 0 for one that says nothing of the code
  double merit = 0; ///< its worth over its risk
};

Features features_of(const LineFacts& line, const Support& support);
Appraisal appraise(const Features& features, const Weights& weights);

/// For Daikon's traces and for tables, which have only the form of a line and its support to go by.
Appraisal appraise_without_code(const Candidate& candidate, const trace::Point& point,
                                const Support& support);

} // namespace tacit::inference
