// A point without the variables that are outside its function's footprint.
#pragma once

#include "trace/model/block.h"
#include "trace/model/point.h"

namespace tacit::trace {

struct Projection {
  explicit Projection(const PointPtr& whole);

  /// Of a block of the whole point.
  [[nodiscard]] Block of(const Block& block) const;

  PointPtr point;
  std::vector<size_t> columns; ///< of the whole point, for each that is left
};

} // namespace tacit::trace
