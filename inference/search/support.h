// Tests candidates on a point's samples: finds the runs that refute each, and measures how well the
// others support it.
#pragma once

#include "inference/evidence/samples.h"
#include "inference/terms/candidate.h"
#include "inference/terms/row_set.h"
#include "inference/terms/terms.h"

#include <unordered_map>

namespace tacit::inference {

/// The runs that one search learns from.
struct Training {
  Training(std::vector<const Samples::Visit*> chosen, size_t row_count);
  /// All the runs outside that fold. With `no_fold`, all the runs.
  static Training without(size_t fold, const Samples& samples);

  std::vector<const Samples::Visit*> visits;
  RowSet rows;
};

struct Support {
  uint64_t runs = 0;
  uint64_t samples = 0;
  /// Whether chance could well explain it.
  bool is_chance = true;
  /// Whether it is worth showing even if it is not enforced.
  bool is_notable = false;
  /// The effective number of chances that it had to fail. Its risk falls as this grows. 0 if
  /// `is_chance`.
  double strength = 0;
  uint64_t rarest_runs = 0; ///< the runs that meet the rarest of its hard cases
};

class CandidateTester {
public:
  explicit CandidateTester(const Samples& samples);

  /// The runs that break the candidate. Returns nothing if they span several folds, since then no
  /// search, with or without a fold, can learn it.
  std::optional<std::vector<uint32_t>> refuting_runs(const Candidate& candidate);
  /// Measures its support from the training runs, none of which may break it. Leaves `samples` at
  /// 0.
  Support support(const Candidate& candidate, const Training& training);

  /// In all the rows: see `keys_of`.
  const spec::Values& keys(const Term& term);

  /// The rows where a condition is known to be true.
  const RowSet& rows_where(const spec::Expr& condition) { return verdicts(condition).held; }
  /// The rows where both its premise and its claim are true.
  RowSet rows_testing(const Candidate& candidate);
  RowSet rows_breaking(const Candidate& candidate);
  /// The rows where a variable differs from its value on entry, or has no such value.
  const RowSet& rows_changing(size_t column);

  struct Count {
    size_t runs = 0;
    size_t rows = 0;
  };
  [[nodiscard]] Count count(const RowSet& rows, const Training& training) const;
  [[nodiscard]] uint64_t samples_in(const RowSet& rows) const;
  /// How many combinations of values the columns have in the rows, counted up to `most`.
  size_t distinct_values(std::span<const size_t> columns, const RowSet& rows, size_t most);

  /// Frees the cached result of each expression.
  void clear_cache() { verdicts_.clear(); }

private:
  struct Verdicts {
    RowSet held;
    RowSet violated;
    std::optional<double> shuffled_failures;
  };

  Verdicts& verdicts(const spec::Expr& condition);
  [[nodiscard]] bool is_refuted_by_subsample(const spec::Expr& condition) const;
  const std::vector<uint64_t>& hashes_of(size_t column);
  double shuffled_surprise(const spec::Expr& claim);
  double surprise(const Candidate& candidate, const Training& training);

  const Samples& samples_;
  std::vector<uint32_t> subsample_rows_;
  trace::Block subsample_; ///< a few rows, which refute most conjectures
  std::optional<trace::Block> shuffled_;
  spec::ExprMap<Verdicts> verdicts_;
  spec::ExprMap<spec::Values> keys_;
  std::unordered_map<size_t, std::vector<uint64_t>> column_hashes_;
  std::unordered_map<size_t, RowSet> changes_;
};

} // namespace tacit::inference
