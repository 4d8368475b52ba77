// Finds one point's invariants, and tries the same search on runs that it has not seen.
#pragma once

#include "analysis/profile.h"
#include "inference/search/features.h"

namespace tacit::inference {

/// Lines of one kind are taken to share a risk in one program, which the held-out folds measure.
struct LineKind {
  trace::PointKind point = trace::PointKind::entry;
  Topic topic = Topic::value;
  Source source = Source::none;
  bool is_about_inputs = false;
  bool is_in_code = false;
  Reason reason = Reason::samples;

  auto operator<=>(const LineKind&) const = default;
};

struct Finding {
  spec::Expr expr; ///< bound to the point
  Topic topic = Topic::value;
  Support support;
  bool enforced = false;
  bool has_gaps = false; ///< see Invariant
  double worth = 0;
  double merit = 0;               ///< see Appraisal
  bool needs_larger_runs = false; ///< to be found at all, and so is not even shown
  bool survives_growth = true;    ///< see growth.h; no other line is enforced
  Features features;
  std::string_view exclusion; ///< why its worth is 0
  LineKind kind;
  double score = 0; ///< its merit, once the oracle has weighed the risk of its kind
  /// Far above the threshold, so that a few runs more or less do not matter.
  bool is_clear_cut = false;
  bool is_detail = false; ///< see Invariant
  bool asserted = false;
  bool is_guarded = false;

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
  const Weights& weights = fitted_weights();
};

PointFindings search(Samples samples, SearchSettings settings);

using Points = std::map<spec::Place, PointFindings>;

} // namespace tacit::inference
