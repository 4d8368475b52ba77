// How often lines are broken by a correct run that is like the tests, by their kind and their
// point.
#pragma once

#include "inference/search/search.h"

namespace tacit::inference {

/// A coarse grouping of the kinds of line, for which there are nearly always alarms to go by.
enum class Exactness : uint8_t { loose, exact, from_code };

class Risks {
public:
  Risks() = default;
  /// Only lines above `least_merit` count. The points must stay where they are.
  Risks(const Points& points, double least_merit);

  /// Of a line, as a multiple of the risk that its features give. The runs of the fold are left
  /// out, so that they can be judged by it.
  [[nodiscard]] double of(const PointFindings& point, const LineKind& kind, size_t fold) const;
  /// How many of as many new runs a line of the kind may be expected to fail. A line that catches
  /// mutants is false more often than its like, so this counts all of its like at a point as one.
  [[nodiscard]] double alarms_of_line(const LineKind& kind) const;

private:
  /// Each is a multiple of the alarms that were expected from those before it.
  struct Factors {
    std::map<Exactness, double> by_exactness;
    std::map<LineKind, double> by_kind;
    std::map<const PointFindings*, double> by_point;
  };

  std::array<Factors, no_fold + 1> without_fold_;
  /// What brings the typical risk of a point's lines, by their features, to that of all lines.
  std::map<const PointFindings*, double> levelling_;
  double alarms_of_group_ = 1; ///< of the lines of one kind at one point
};

} // namespace tacit::inference
