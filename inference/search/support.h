// Judges candidates against a point's samples: who breaks them, and how well the rest support them.
#pragma once

#include "inference/evidence/samples.h"
#include "inference/terms/candidate.h"
#include "inference/terms/row_set.h"

#include <unordered_map>

namespace tacit::inference {

/// The runs that one search learns from.
struct Training {
  Training(std::vector<const Samples::Visit*> chosen, size_t row_count);
  /// All but those of a fold, which may be `no_fold`.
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
  /// How many chances it had to fail, in effect. Its risk falls as this grows. 0 if it is chance.
  double strength = 0;
  uint64_t rarest_runs = 0; ///< that reach the rarest of its hard cases
};

class Judge {
public:
  explicit Judge(const Samples& samples);

  /// The runs that break it, or nothing if those are in more than one fold.
  std::optional<std::vector<uint32_t>> breakers(const Candidate& candidate);
  /// From those runs, none of which may break it. Its samples are not counted.
  Support support(const Candidate& candidate, const Training& training);

  /// The rows where a condition is known to be true.
  const RowSet& rows_where(const spec::Expr& condition) { return verdicts(condition).held; }
  /// Those where its premise and its claim are.
  RowSet rows_testing(const Candidate& candidate);
  RowSet rows_breaking(const Candidate& candidate);
  /// Those where a variable differs from its value on entry, or has none.
  const RowSet& rows_changing(size_t column);

  struct Count {
    size_t runs = 0;
    size_t rows = 0;
  };
  [[nodiscard]] Count count(const RowSet& rows, const Training& training) const;
  [[nodiscard]] uint64_t samples_in(const RowSet& rows) const;
  /// How many combinations of values the columns have in the rows, counted up to `most`.
  size_t distinct_values(std::span<const size_t> columns, const RowSet& rows, size_t most);

  /// Frees what it remembers of each expression.
  void forget() { verdicts_.clear(); }

private:
  struct Verdicts {
    RowSet held;
    RowSet violated;
    std::optional<double> shuffled_failures;
  };

  Verdicts& verdicts(const spec::Expr& condition);
  [[nodiscard]] bool fails_at_once(const spec::Expr& condition) const;
  const std::vector<uint64_t>& hashes_of(size_t column);
  double shuffled_surprise(const spec::Expr& claim);
  double surprise(const Candidate& candidate, const Training& training);

  const Samples& samples_;
  std::vector<uint32_t> probe_rows_;
  trace::Block probe_; ///< a few rows, which refute most conjectures
  std::optional<trace::Block> shuffled_;
  spec::ExprMap<Verdicts> verdicts_;
  std::unordered_map<size_t, std::vector<uint64_t>> column_hashes_;
  std::unordered_map<size_t, RowSet> changes_;
};

} // namespace tacit::inference
