// Most invariants compare sums of variables, which several back ends have a quick way with.
#pragma once

#include "spec/core/terms.h"

#include <boost/container/small_vector.hpp>

#include <optional>

namespace tacit::spec::core {

struct LinearForm {
  /// With these limits, no sum of 64-bit values overflows `Wide`, nor one of factors `int32_t`.
  static constexpr int64_t max_factor = int64_t{1} << 24U;
  static constexpr size_t max_terms = 64;

  /// Each is a variable or a size, with its factor. One may come twice.
  boost::container::small_vector<std::pair<const Term*, int64_t>, 4> terms;
  Wide constant = 0;
};

/// A comparison's left side minus its right, if both are sums of integers.
std::optional<LinearForm> difference_of(const Term& comparison);

} // namespace tacit::spec::core
