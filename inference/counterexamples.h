// Shows that a line does not follow from others, far sooner than a prover could: it changes one
// value in real samples, and looks for a change that breaks that line alone.
#pragma once

#include "inference/row_set.h"
#include "spec/expr.h"
#include "trace/block.h"

#include <map>

namespace tacit {

class Counterexamples {
public:
  /// The packed rows must outlive it, and break none of the lines.
  Counterexamples(const Point& point, std::span<const std::string> rows);

  /// False says nothing.
  bool refute(std::span<const Expr> premises, const Expr& goal);

private:
  /// Copies of the rows, in which one column is changed, with or without those that equal it.
  struct Mutants {
    std::vector<size_t> columns;
    std::vector<Column> changed;
    std::map<uint64_t, RowSet> broken; ///< by the line's hash
  };

  Mutants& mutants_of(size_t column);
  const RowSet& broken_in(Mutants& mutants, const Expr& line);

  const Point& point_;
  Block copies_;
  std::map<size_t, Mutants> mutants_;
};

} // namespace tacit
