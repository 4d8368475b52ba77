// Judges candidates against a point's samples: who breaks them, and how well the rest support them.
#pragma once

#include "inference/evidence/samples.h"
#include "inference/terms/candidate.h"
#include "inference/terms/row_set.h"

#include <unordered_map>

namespace tacit::inference {

struct Support {
  uint64_t runs = 0;
  uint64_t samples = 0;
  /// Whether chance could well explain it.
  bool is_chance = true;
  /// Whether it is worth showing even if it is not enforced.
  bool is_notable = false;
  /// How many chances it had to fail, in effect. Its risk falls as this grows. 0 if it is chance.
  double strength = 0;
};

class Judge {
public:
  explicit Judge(const Samples& samples);

  /// The runs that break it, or nothing if those are in more than one fold.
  std::optional<std::vector<uint32_t>> breakers(const Candidate& candidate);
  /// From the runs outside the fold, none of which may break it.
  Support support(const Candidate& candidate, size_t fold);

  /// The rows where a condition is known to be true.
  const RowSet& rows_where(const spec::Expr& condition) { return verdicts(condition).held; }
  /// Frees what it remembers of each expression.
  void forget() { verdicts_.clear(); }

private:
  struct Verdicts {
    RowSet held;
    RowSet violated;
    std::optional<double> shuffled_failures;
  };
  struct Count {
    size_t runs = 0;
    size_t rows = 0;
  };

  Verdicts& verdicts(const spec::Expr& condition);
  [[nodiscard]] bool fails_at_once(const spec::Expr& condition) const;
  [[nodiscard]] Count count(const RowSet& rows, size_t fold) const;
  size_t distinct_values(const spec::Expr& claim, const RowSet& rows);
  double shuffled_surprise(const spec::Expr& claim);
  double surprise(const Candidate& candidate, size_t fold);
  [[nodiscard]] uint64_t samples_in(const RowSet& rows) const;

  const Samples& samples_;
  std::vector<RowSet> training_; ///< for each fold, the rows of the other runs
  std::vector<uint32_t> probe_rows_;
  trace::Block probe_; ///< a few rows, which refute most conjectures
  std::optional<trace::Block> shuffled_;
  spec::ExprMap<Verdicts> verdicts_;
  std::unordered_map<size_t, std::vector<uint64_t>> column_hashes_;
};

} // namespace tacit::inference
