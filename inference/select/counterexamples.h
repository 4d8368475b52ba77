// Shows that a line does not follow from others, far more cheaply than the prover could. It changes
// one value in real samples, and looks for a change that breaks only that line.
#pragma once

#include "inference/terms/row_set.h"
#include "spec/expr/expr.h"
#include "trace/model/block.h"

#include <map>

namespace tacit::inference {

class Counterexamples {
public:
  /// The packed rows must outlive it, and break none of the lines.
  Counterexamples(const trace::Point& point, std::span<const std::string> rows);

  /// Returns true if it finds a row that breaks the goal and no premise. False proves nothing.
  bool refute(std::span<const spec::Expr> premises, const spec::Expr& goal);

private:
  /// Copies of the rows in which one column is changed, alone or together with the columns equal to
  /// it.
  struct Mutants {
    std::vector<size_t> columns;
    std::vector<trace::Column> changed;
    spec::ExprMap<RowSet> broken;
  };

  Mutants& mutants_of(size_t column);
  const RowSet& broken_in(Mutants& mutants, const spec::Expr& line);

  const trace::Point& point_;
  trace::Block copies_;
  std::map<size_t, Mutants> mutants_;
};

} // namespace tacit::inference
