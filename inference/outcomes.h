// The parts that decision rules are made of: outcomes, and tests that might predict them.
#pragma once

#include "inference/row_set.h"
#include "inference/view.h"

namespace tacit {

struct Outcome {
  const Series* series; ///< that it is about
  Expr claim;
  RowSet hits;
  RowSet misses;
};

/// `a op b`, or `a op constant`.
struct RowTest {
  const Series* a;
  Op op;
  const Series* b;
  Wide constant;
  RowSet rows;

  [[nodiscard]] Expr expr() const;
};

/// The common values and changes of a function's outputs, or of a table's columns.
std::vector<Outcome> outcomes_of(const View& view);
/// Simplest first.
std::vector<RowTest> tests_of(const View& view);
/// For each number, the thresholds that part this outcome best from the others.
std::vector<RowTest> thresholds_for(const View& view, const Outcome& outcome);

} // namespace tacit
