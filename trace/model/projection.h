// A point with only some of its variables.
#pragma once

#include "trace/model/block.h"
#include "trace/model/point.h"

#include <functional>

namespace tacit::trace {

struct Projection {
  Projection(const PointPtr& whole, const std::function<bool(const Variable&)>& keeps);

  /// Of a block of the whole point.
  [[nodiscard]] Block of(const Block& block) const;

  PointPtr point;
  std::vector<size_t> columns; ///< of the whole point, for each that is left
};

} // namespace tacit::trace
