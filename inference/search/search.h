// Finds one point's invariants, and cross-validates that search on held-out runs.
#pragma once

#include "analysis/profile.h"
#include "inference/search/features.h"

namespace tacit::inference {

/// Within one program, lines of the same kind are assumed to share a risk, which cross-validation
/// measures.
struct LineKind {
  trace::PointKind point = trace::PointKind::entry;
  Topic topic = Topic::value;
  PremiseSource source = PremiseSource::none;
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
  bool needs_larger_runs = false; ///< only the larger runs suggest it, so it is not even shown
  bool may_be_enforced = true;    ///< it is no habit, and survives growth: see growth.h
  Features features;
  std::string_view exclusion; ///< why its worth is 0
  LineKind kind;
  double score = 0; ///< its merit, corrected for the measured risk of its kind
  /// Its score is so far above the threshold that a few runs more or less do not matter.
  bool is_clear_cut = false;
  bool is_detail = false; ///< see Invariant
  bool asserted = false;
  bool is_guarded = false;

  [[nodiscard]] spec::Justification justification() const {
    return enforced            ? spec::Justification::supported
           : support.is_chance ? spec::Justification::chance
           : worth == 0        ? spec::Justification::incidental
                               : spec::Justification::thin;
  }
};

/// A false alarm in cross-validation: a run broke a line that was learned without the run's fold.
struct Alarm {
  uint32_t run;
  LineKind kind;
  double merit; ///< the highest among the lines of that kind that the run broke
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
  Retention retention = Retention::complete;
  bool is_wide = false; ///< some family had to skip combinations of its variables
  std::vector<Finding> findings;
  std::vector<Alarm> alarms;
  std::vector<OldLine> old_lines;
  std::vector<trace::PointPtr> descriptions; ///< those that `point` was merged from
  /// For each column, the rows that have a value.
  std::vector<RowSet> presence;
  analysis::Spreads spreads;
  /// A few packed rows, including one that meets each premise if there is room.
  std::vector<std::string> examples;
  /// All other candidates that no sample refutes. Filled in only with `with_all`.
  std::vector<Finding> others;
};

struct SearchSettings {
  bool with_all = false;
  const ProgramFacts& program_facts;
  std::vector<OldLine> old_lines;
  const Weights& weights = fitted_weights();
  /// Where the code is known, no line of this merit or less is enforced, so its alarms are not
  /// kept.
  double least_merit = 0;
};

PointFindings search(Samples samples, SearchSettings settings);

using Points = std::map<spec::Place, PointFindings>;

} // namespace tacit::inference
