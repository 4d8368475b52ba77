// The values behind one line, as data for the page to draw.
#pragma once

#include "inference/evidence/samples.h"

#include <boost/json/value.hpp>

namespace tacit::review {

struct Plot {
  /// A histogram with the line's bounds, a scatter of its two sides, or null.
  boost::json::value drawing;
  std::vector<uint32_t> closest;
  /// How those rows were chosen: "broken", "closest" or "examples".
  std::string_view ranking;
};

/// `line` is bound to the samples' point.
Plot plot_of(const spec::Expr& line, const inference::Samples& samples, size_t max_points);

} // namespace tacit::review
