// The parts that decision rules are made of: outcomes, and tests that might predict them.
#pragma once

#include "inference/terms/row_set.h"
#include "inference/terms/view.h"

namespace tacit::inference {

struct Outcome {
  const Series* series; ///< the term that it is about
  spec::Expr claim;
  RowSet hits;
  RowSet misses;
};

/// `a op b`, or `a op constant`.
struct RowTest {
  const Series* a;
  spec::Op op;
  const Series* b;
  spec::Wide constant;
  RowSet rows;

  [[nodiscard]] spec::Expr expr() const;
};

/// The frequent values and changes of a function's outputs, or of a table's columns.
std::vector<Outcome> outcomes_of(const View& view);
/// The tests that a rule may use, simplest first.
std::vector<RowTest> tests_of(const View& view);
/// For each number, the thresholds that best separate this outcome from the others.
std::vector<RowTest> thresholds_for(const View& view, const Outcome& outcome);

} // namespace tacit::inference
