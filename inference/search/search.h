// Finds one point's invariants, and tries the same search on runs that it has not seen.
#pragma once

#include "analysis/profile.h"
#include "inference/search/support.h"
#include "inference/search/worth.h"

namespace tacit::inference {

struct Finding {
  spec::Expr expr; ///< bound to the point
  Topic topic = Topic::value;
  Support support;
  bool enforced = false;
  bool has_gaps = false; ///< see Invariant
  double worth = 0;
  LineKind kind;
  double score = 0; ///< its worth for its risk, once the oracle has weighed that
  bool is_clear_cut =
      false;             ///< far above the threshold, so that a few runs more or less do not matter
  bool restates = false; ///< see Invariant
  bool asserted = false;

  [[nodiscard]] spec::Grounds grounds() const {
    return enforced            ? spec::Grounds::supported
           : support.is_chance ? spec::Grounds::chance
           : worth == 0        ? spec::Grounds::incidental
                               : spec::Grounds::thin;
  }
};

/// A line that was learned without a run's fold, and that the run broke.
struct Alarm {
  uint32_t run;
  LineKind kind;
  double merit; ///< the highest among such lines of that kind
};

/// A line of the spec that is being replaced.
struct OldLine {
  size_t index; ///< in that spec
  spec::Expr expr;
  bool holds = false;
  Support support;
};

struct PointFindings {
  trace::PointPtr point;
  Reach reach = Reach::complete;
  bool is_wide = false; ///< some family had to leave out combinations of its variables
  std::vector<Finding> findings;
  std::vector<Alarm> alarms;
  std::vector<OldLine> old_lines;
  std::vector<trace::PointPtr> descriptions; ///< that `point` was merged from
  /// For each column, the rows that have a value.
  std::vector<RowSet> presence;
  analysis::Spreads spreads;
  /// A few packed rows, with one for each premise if there is room.
  std::vector<std::string> examples;
  /// Every other candidate that no sample refutes, if those are wanted.
  std::vector<Finding> others;
};

struct SearchSettings {
  bool with_all = false;
  const Surroundings& surroundings;
  std::vector<OldLine> old_lines;
};

PointFindings search(const Samples& samples, SearchSettings settings);

using Points = std::map<spec::Place, PointFindings>;

/// What enforcing a line gains, before its kind's risk is allowed for.
double merit_of(double worth, const Support& support, const trace::Point& point);

} // namespace tacit::inference
