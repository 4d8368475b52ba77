// A view is a subset of a point's rows, with summaries of each term and of each pair of terms. The
// families read their candidates off it.
#pragma once

#include "inference/terms/summaries.h"
#include "inference/terms/terms.h"

namespace tacit::inference {

/// One term's values in the view's rows.
struct Series {
  const Term* term;
  spec::Values values;
  ValueSummary summary;
  bool is_input;                     ///< the term is an input, or always equal to one
  bool is_comparable_to_any = false; ///< it represents equal terms of several groups

  [[nodiscard]] const spec::Expr& expr() const { return term->expr; }
  [[nodiscard]] spec::Type type() const { return term->type(); }
  /// The value in a row of the view as a number, and not as a key.
  template <typename Real>
  [[nodiscard]] Real number_at(size_t row) const {
    return type() == spec::Type::real ? real_of_key(values.at(row))
                                      : static_cast<Real>(values.at(row));
  }
  [[nodiscard]] bool has_nan() const {
    return type() == spec::Type::real && summary.range.greatest == nan_key;
  }
  [[nodiscard]] bool is_constant() const {
    return summary.range.is_single() && !has_nan() &&
           (type() != spec::Type::address || summary.has_zero);
  }
};

struct Pair {
  const Series* a;
  const Series* b;
  PairSummary summary;
  /// Whether both are primary terms (see Term). Relations that are seldom useful are tried only
  /// between those.
  bool is_primary = true;
};

struct View {
  const Terms& terms;
  const trace::Block& block;  ///< all of the point's rows
  std::vector<uint32_t> rows; ///< the indices of those in the view
  /// What selected the rows, if anything did.
  enum class Premise : uint8_t { none, on_input, on_outcome };
  Premise premise = Premise::none;

  /// Of terms that are equal in every row, only the first gets a series. `equals` lists the others.
  std::vector<Series> series;
  std::vector<std::pair<const Term*, const Term*>> equals;
  std::vector<Pair> pairs;

  [[nodiscard]] const trace::Point& point() const { return *terms.point; }
  /// Whether to propose such a candidate. After a function's entry, a fact about its inputs alone
  /// is of interest only as the cause of some outcome.
  [[nodiscard]] bool wants(bool is_about_inputs) const {
    return !is_about_inputs || point().kind == trace::PointKind::entry ||
           premise == Premise::on_outcome || (terms.all && premise == Premise::none);
  }
};

/// Fills in the view's series and pairs. `values` holds each of `terms.scalars` in all rows. A view
/// with a premise takes its terms from the `whole` view.
void summarize(View& view, std::span<const spec::Values> values, const View* whole);

bool are_comparable(const Series& a, const Series& b);
/// Whether a Sieve summarises this pair.
bool is_tracked(const Term& a, const Term& b);

spec::Values select_rows(const spec::Values& from, std::span<const uint32_t> rows);

} // namespace tacit::inference
