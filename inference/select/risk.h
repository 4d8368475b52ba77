// Estimates how often a correct run that is like the tests breaks a line, from the line's kind and
// point.
#pragma once

#include "inference/search/search.h"

namespace tacit::inference {

/// A grouping of the kinds of line, coarse enough that each group nearly always has some alarms.
enum class Exactness : uint8_t { loose, exact, from_code };

class Risks {
public:
  Risks() = default;
  /// Only lines above `least_merit` count. It keeps pointers into `points`.
  Risks(const Points& points, double least_merit);

  /// The factor by which to multiply the risk that a line's features predict. The runs of `fold`
  /// are left out of the estimate, so that they can be judged by it.
  [[nodiscard]] double of(const PointFindings& point, const LineKind& kind, size_t fold) const;
  /// The alarms that one line of this kind may be expected to raise in as many new runs as it was
  /// learned from. A line that catches mutants is false more often than others of its kind, so it
  /// is charged with the alarms of all the lines of its kind at one point.
  [[nodiscard]] double alarms_of_line(const LineKind& kind) const;

private:
  /// Three successive corrections. Each multiplies the alarms that are expected after the previous
  /// one.
  struct Factors {
    std::map<Exactness, double> by_exactness;
    std::map<LineKind, double> by_kind;
    std::map<const PointFindings*, double> by_point;
  };

  std::array<Factors, no_fold + 1> without_fold_;
  /// For each point, the factor that brings the typical predicted risk of its lines to that of all
  /// lines.
  std::map<const PointFindings*, double> normalization_;
  double alarms_of_group_ = 1; ///< the mean, for the lines of one kind at one point
};

} // namespace tacit::inference
