// Finds one point's invariants, and tries the same search on runs that it has not seen.
#pragma once

#include "analysis/profile.h"
#include "inference/search/support.h"

namespace tacit::inference {

struct Finding {
  spec::Expr expr; ///< bound to the point
  Topic topic = Topic::value;
  Support support;
  bool enforced = false;
  bool has_gaps = false; ///< see Invariant

  [[nodiscard]] spec::Grounds grounds() const {
    return enforced             ? spec::Grounds::supported
           : support.is_chance  ? spec::Grounds::chance
           : support.score == 0 ? spec::Grounds::incidental
                                : spec::Grounds::thin;
  }
};

struct PointFindings {
  trace::PointPtr point;
  Reach reach = Reach::complete;
  bool is_wide = false; ///< some family had to leave out combinations of its variables
  std::vector<Finding> findings;
  /// For a run that breaks what is learned without its fold, the highest score that it breaks.
  std::map<uint32_t, double> alarms;
  /// For each column, the rows that have a value.
  std::vector<RowSet> presence;
  analysis::Spreads spreads;
  /// A few packed rows, with one for each premise if there is room.
  std::vector<std::string> examples;
  /// Every other candidate that no sample refutes, if those are wanted.
  std::vector<Finding> others;
};

PointFindings search(const Samples& samples, bool with_all);

} // namespace tacit::inference
