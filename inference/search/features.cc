#include "inference/search/features.h"

#include "inference/search/contract_forms.h"

#include <algorithm>
#include <cassert>
#include <cmath>

namespace tacit::inference {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

/// Caps on the features, beyond which more makes no difference.
constexpr double most_choices_in_nats = 10;
constexpr double most_hard_runs = 50;
constexpr size_t most_variety = 150;

class FeatureValues {
public:
  FeatureValues(const LineFacts& line, const Support& support)
      : line_(line), support_(support),
        tested_(line.tester.rows_testing(line.candidate) & line.training.rows) {}

  static bool any_line() { return true; }

  [[nodiscard]] bool is_asserted() const { return line_.candidate.reason == Reason::assertion; }
  [[nodiscard]] bool is_hinted() const { return line_.candidate.reason == Reason::hint; }
  [[nodiscard]] bool is_a_shape() const { return line_.candidate.reason == Reason::shape; }
  [[nodiscard]] bool is_a_statement() const { return line_.candidate.is_in_code; }
  [[nodiscard]] double choices() const {
    return std::min(line_.candidate.search_cost, most_choices_in_nats);
  }

  [[nodiscard]] bool is_a_contract() const {
    const Candidate& candidate = line_.candidate;
    return reads_as_a_contract(candidate.whole(), candidate.reason, candidate.source, line_.point);
  }
  [[nodiscard]] bool is_a_frame() const { return line_.topic == Topic::modifies; }
  [[nodiscard]] bool gives_output() const { return line_.has_output; }
  [[nodiscard]] bool is_a_precondition() const { return line_.point.kind == PointKind::entry; }
  [[nodiscard]] bool is_about_callees() const {
    return is_in_function(line_.point.kind) && !line_.variables.empty() &&
           !line_.any_is(read_here | written_here);
  }
  [[nodiscard]] bool is_conditional() const { return line_.is_conditional(); }
  [[nodiscard]] bool gives_constants() const { return line_.topic == Topic::value; }
  [[nodiscard]] bool gives_a_set() const {
    return gives_constants() && has_op(line_.claim, Op::member);
  }
  [[nodiscard]] bool is_a_sign() const {
    return line_.topic == Topic::bound && line_.is_of_one_value() &&
           has_op(line_.claim, Op::greater_equal);
  }
  [[nodiscard]] bool is_an_offset() const {
    return line_.topic == Topic::bound && !line_.is_of_one_value();
  }
  [[nodiscard]] bool is_of_a_sequence() const { return line_.topic == Topic::sequence; }
  [[nodiscard]] bool has_reduction() const {
    return has_op(line_.claim, Op::min) || has_op(line_.claim, Op::max) ||
           has_op(line_.claim, Op::sum);
  }
  [[nodiscard]] bool has_pointer() const { return line_.has_kind(Kind::pointer); }
  [[nodiscard]] bool has_element() const { return line_.has_step(Path::Move::subscript); }

  [[nodiscard]] double hard_runs() const {
    return std::log1p(std::min(static_cast<double>(support_.rarest_runs), most_hard_runs));
  }
  [[nodiscard]] double variety() const {
    const size_t count = line_.tester.distinct_values(line_.columns, tested_, most_variety);
    return std::log(static_cast<double>(std::max<size_t>(count, 1)));
  }
  [[nodiscard]] bool has_narrow_value() const {
    return line_.relates_paths() && std::ranges::any_of(line_.columns, [&](size_t column) {
             return line_.tester.distinct_values({&column, 1}, tested_,
                                                 VariableRoles::few_values + 1) <=
                    VariableRoles::few_values;
           });
  }
  [[nodiscard]] bool has_slack() const {
    const Expr& claim = line_.claim;
    const auto is_an_integer = [](const Expr& side) {
      return !side->is_sequence && side->type == Type::integer;
    };
    if (!is_among(claim->op, {Op::less, Op::less_equal, Op::greater, Op::greater_equal}) ||
        !std::ranges::all_of(claim->operands, is_an_integer)) {
      return false;
    }
    const int least_gap = is_among(claim->op, {Op::less, Op::greater}) ? 1 : 0;
    const Expr gap = make(Op::abs, {make(Op::subtract, claim->operands)});
    return tested_.common(line_.tester.rows_where(make(Op::equal, {gap, integer(least_gap)}))) == 0;
  }

private:
  const LineFacts& line_;
  const Support& support_;
  RowSet tested_;
};

} // namespace

const Weights& fitted_weights() {
  static const Weights weights{
#define TACIT_FEATURE(name, worth, risk) {worth, risk},
#include "inference/search/features.def"
  };
  return weights;
}

Features features_of(const LineFacts& line, const Support& support) {
  const FeatureValues values(line, support);
  return {
#define TACIT_FEATURE(name, worth, risk) static_cast<float>(values.name()),
#include "inference/search/features.def" // NOLINT(readability-duplicate-include)
  };
}

Appraisal appraise(const Features& features, const Weights& weights) {
  assert(features.size() == weights.size() && "each feature has one weight");
  Weight sum;
  for (size_t i = 0; i < features.size(); ++i) {
    sum.worth += weights[i].worth * features[i];
    sum.risk += weights[i].risk * features[i];
  }
  return {.worth = std::exp(sum.worth), .merit = std::exp(sum.worth - sum.risk)};
}

// An inequality that n rows satisfy is broken by about one new row in n. Rows that lie exactly on a
// line are hardly an accident, even if they are only a tenth of the table.
Appraisal appraise_without_code(const Candidate& candidate, const Point& point,
                                const Support& support) {
  constexpr double of_inputs = 0.1;
  constexpr double of_one_field = 0.3;
  constexpr double of_an_equation = 2;
  constexpr double of_a_frame = 4;
  constexpr double of_an_equation_in_a_table = 16;
  const bool is_of_one_value = candidate.premise == nullptr &&
                               columns_of(candidate.claim).size() == 1 &&
                               candidate.topic != Topic::sequence;
  double worth = 1;
  if (point.kind == PointKind::entry || (point.kind == PointKind::program && is_of_one_value)) {
    worth = of_inputs;
  } else if (candidate.topic == Topic::equation) {
    worth = point.kind == PointKind::table ? of_an_equation_in_a_table : of_an_equation;
  } else if (candidate.topic == Topic::frame && candidate.premise == nullptr) {
    worth = of_a_frame;
  } else if (point.kind == PointKind::object && is_of_one_value) {
    worth = of_one_field;
  }
  return {.worth = worth, .merit = worth * support.strength};
}

} // namespace tacit::inference
