#pragma once

#include <vector>

namespace tacit::inference {

/// The coefficients of one feature: see features.def.
struct Weight {
  double worth = 0;
  double risk = 0;
};

using Weights = std::vector<Weight>;

const Weights& fitted_weights();

} // namespace tacit::inference
