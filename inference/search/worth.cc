// The weights rank kinds of statement as a contract would: an equation that gives an output, then
// relations between values, and then facts about one value. A fact counts only if the code could
// have made it so. A bound that is no constant of the function's, a text that it was handed, or a
// case that it provides for and no run reached, describes the tests.
#include "inference/search/worth.h"

#include "inference/terms/terms.h"
#include "spec/expr/binder.h"
#include "spec/expr/call_forms.h"
#include "spec/logic/evaluator.h"

#include <algorithm>

namespace tacit::inference {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

constexpr double full = 1;
constexpr double high = 0.8;
constexpr double fair = 0.55;
constexpr double low = 0.35;
constexpr double slight = 0.22;
constexpr size_t least_users_of_a_type = 3;

bool has_node(const Expr& expr, const std::function<bool(const Node&)>& test) {
  return test(*expr) || std::ranges::any_of(expr->operands, [&](const Expr& each) { return has_node(each, test); });
}

/// Where nothing is known of the code, as with Daikon's traces or a table.
double worth_without_code(const Candidate& candidate, const Point& point) {
  constexpr double of_inputs = 0.1;
  constexpr double of_one_field = 0.3;
  constexpr double of_an_equation = 2;
  constexpr double of_a_frame = 4;
  const bool is_of_one_value = candidate.premise == nullptr && columns_of(candidate.claim).size() == 1 && candidate.topic != Topic::sequence;
  if (point.kind == PointKind::entry || (point.kind == PointKind::program && is_of_one_value)) {
    return of_inputs;
  }
  if (candidate.premise == nullptr && is_among(candidate.topic, {Topic::frame, Topic::equation})) {
    return candidate.topic == Topic::frame ? of_a_frame : of_an_equation;
  }
  return point.kind == PointKind::object && is_of_one_value ? of_one_field : 1;
}

double worth_across_calls(const Node& rule) {
  switch (form_of(rule)) {
  case CallForm::between:
  case CallForm::followed_by:
  case CallForm::inverse:
  case CallForm::symmetric:
    return high;
  case CallForm::deterministic:
  case CallForm::only_after:
  case CallForm::never_after:
    return slight;
  default:
    return low;
  }
}

} // namespace

struct Appraiser::Claim {
  Expr expr;
  Topic topic;
  bool is_conditional;
  std::vector<size_t> columns;
  std::vector<const Variable*> variables;
  bool has_output = false;
  bool is_natural = false;

  [[nodiscard]] const Variable& subject() const { return *variables[0]; }
  [[nodiscard]] bool relates() const { return variables.size() > 1; }
  [[nodiscard]] bool all_are(uint8_t touches) const {
    return std::ranges::all_of(variables, [&](const Variable* each) { return (each->touches & touches) != 0; });
  }
  [[nodiscard]] bool any_is(uint8_t touches) const {
    return std::ranges::any_of(variables, [&](const Variable* each) { return (each->touches & touches) != 0; });
  }
  [[nodiscard]] bool has_characters() const {
    return std::ranges::any_of(variables, [](const Variable* each) { return each->kind == Kind::character; }) && !has_op(expr, Op::size);
  }
  /// Whether it is a coincidence of bits or of remainders, in values that the code does not treat so.
  [[nodiscard]] bool is_numerology() const {
    const bool has_bits = has_node(expr, [](const Node& node) { return is_bitwise(node.op) || is_shift(node.op); });
    const bool has_steps = topic == Topic::arithmetic && (has_op(expr, Op::remainder) || has_op(expr, Op::power_of_two));
    return (has_bits && !all_are(as_bits)) || (has_steps && (!all_are(as_bits | in_steps) || expr->op == Op::not_equal));
  }
};

Appraiser::Appraiser(const Point& point, const Block& rows, size_t users)
    : point_(point), users_(users), is_output_(point.variables.size()), later_(point.variables.size()) {
  if (!point.footprint.is_known || !is_in_function(point.kind)) {
    return;
  }
  for (size_t column = 0; column < point.variables.size() && point.kind != PointKind::entry; ++column) {
    const Variable& variable = point.variables[column];
    if (variable.original || variable.by_value) {
      continue;
    }
    const std::optional<size_t> before = point.find(variable.path, /*original=*/true);
    is_output_[column] = !before || !is_never_changed(rows.columns[column], rows.columns[*before]);
    if (!is_output_[column] && (variable.touches & written) == 0 && point.kind == PointKind::exit) {
      later_[before.value_or(column)] = column;
    }
  }
  for (const std::string& text : point.kind == PointKind::entry ? point.conditions : std::vector<std::string>()) {
    if (const Expr condition = parse_and_bind(text, point)) {
      const auto [violated, held] = count_truths(evaluate_condition(condition, rows));
      if (violated == 0 || held == 0) {
        one_sided_.insert(columns_of(condition));
      }
    }
  }
  if (const std::optional<size_t> site = point.site_column()) {
    const std::vector<int64_t>& sites = rows.columns[*site].values;
    has_untaken_exit_ = std::set(sites.begin(), sites.end()).size() < point.sites.size();
  }
}

/// Whether each constant is a small one, or one that the code has.
bool Appraiser::is_natural(const Expr& expr) const {
  const auto is_in_code = [&](Wide value) {
    const auto is_near = [&](int64_t constant) { return value >= Wide{constant} - 1 && value <= Wide{constant} + 1; };
    return (value >= -1 && value <= 2) || std::ranges::any_of(point_.constants, is_near) || std::ranges::count(point_.footprint.results, value) > 0;
  };
  return !has_node(expr, [&](const Node& node) {
    return node.op == Op::list || (node.op == Op::integer && !is_in_code(node.integer)) ||
           (node.op == Op::real && node.real != 0 && std::abs(node.real) != 1);
  });
}

Appraiser::Claim Appraiser::claim_in(const Candidate& candidate) const {
  Claim claim{candidate.claim, candidate.topic, candidate.premise != nullptr, columns_of(candidate.claim)};
  // A rule's topic says how it was found, and not what it claims.
  if (claim.topic == Topic::rule) {
    const bool is_null = claim.expr->operands.size() == 2 && claim.expr->operands[1]->spelling == "NULL";
    claim.topic = claim.columns.size() > 1 ? Topic::equation : is_null ? Topic::null : Topic::value;
    claim.topic = claim.expr->op == Op::unchanged ? Topic::frame : claim.topic;
  }
  for (const size_t column : claim.columns) {
    claim.variables.push_back(&point_.variables[column]);
    claim.has_output = claim.has_output || is_output_[column];
  }
  claim.is_natural = is_natural(claim.expr);
  return claim;
}

double Appraiser::of_inputs(const Claim& claim) const {
  const Op op = claim.expr->op;
  if (!claim.all_are(read) || one_sided_.contains(claim.columns)) {
    return 0;
  }
  if (claim.has_characters()) {
    const bool is_one_of_few = op == Op::equal || (op == Op::member && claim.expr->operands[1]->operands.size() <= 3);
    return !claim.relates() && !claim.subject().is_sequence() && is_one_of_few ? high : 0;
  }
  switch (claim.topic) {
  case Topic::equation:
    return fair;
  case Topic::order:
    return op == Op::not_equal ? 0 : claim.all_are(read_here) ? fair : low;
  case Topic::sequence:
    return is_among(op, {Op::sorted, Op::descending, Op::member, Op::all}) ? fair : 0;
  case Topic::null:
    return claim.subject().by_value ? (op == Op::not_equal && claim.all_are(read_here) ? slight : 0) : low;
  case Topic::bound:
    return claim.is_natural && claim.all_are(read_here) && op != Op::not_equal ? (claim.relates() ? slight : low) : 0;
  case Topic::arithmetic:
    return low;
  default:
    return claim.is_conditional && claim.is_natural && claim.all_are(read_here) ? low : 0;
  }
}

double Appraiser::of_outputs(const Claim& claim) const {
  const Op op = claim.expr->op;
  const double nearness = claim.any_is(written_here) ? 1 : high;
  const bool is_of_the_result = !claim.relates() && claim.subject().path.is(result_root);
  if (claim.has_characters() && !is_among(claim.topic, {Topic::equation, Topic::value, Topic::sequence})) {
    return 0;
  }
  switch (claim.topic) {
  case Topic::equation:
    return full * nearness;
  case Topic::order:
    return op == Op::not_equal ? 0 : fair * nearness;
  case Topic::sequence:
    return op == Op::printable || has_op(claim.expr, Op::list) || op == Op::logical_not ? 0 : high * nearness;
  case Topic::arithmetic:
    return fair * nearness;
  case Topic::bound:
    return claim.is_natural ? (claim.relates() ? low : fair * high) * nearness : 0;
  default:
    break;
  }
  // The code has another way out, which no run took.
  if (is_of_the_result && !claim.is_conditional && op != Op::member &&
      (has_untaken_exit_ || (claim.topic == Topic::value && point_.footprint.results.size() > 1))) {
    return 0;
  }
  const bool is_a_character = claim.has_characters() && !claim.subject().is_sequence();
  if (claim.topic == Topic::null || op == Op::member) {
    return claim.is_natural || is_a_character ? (claim.is_conditional ? high : fair) * nearness : 0;
  }
  return claim.is_natural || is_a_character ? full * nearness : claim.subject().is_sequence() ? 0 : low * nearness;
}

double Appraiser::of_shared_state(const Claim& claim) const {
  // What holds in a function or two describes their arguments, and is said there.
  const size_t least_users = claim.relates() ? 2 : least_users_of_a_type;
  if ((point_.kind == PointKind::object && users_ < least_users) || claim.has_characters()) {
    return 0;
  }
  switch (claim.topic) {
  case Topic::equation:
    return full;
  case Topic::order:
    return claim.expr->op == Op::not_equal ? 0 : high;
  case Topic::sequence:
    return has_op(claim.expr, Op::list) ? 0 : fair;
  case Topic::bound:
  case Topic::null:
    return claim.is_natural && !claim.relates() && claim.expr->op != Op::equal ? low : 0;
  case Topic::arithmetic:
    return claim.expr->op == Op::power_of_two ? fair : 0;
  default:
    return claim.is_conditional && claim.is_natural ? low : 0;
  }
}

double Appraiser::of_premise(const Candidate& candidate) const {
  switch (candidate.source) {
  case Source::none:
  case Source::branch:
  case Source::result:
    return full;
  case Source::category:
    return high;
  case Source::site:
    return fair;
  default:
    break;
  }
  // A premise from the data is more likely the code's if it tests what the code tests.
  bool is_tested = is_natural(candidate.premise);
  for_each_variable(candidate.premise, [&](const Node& variable) {
    is_tested = is_tested && (!is_in_function(point_.kind) || (point_.variables[variable.column].touches & read_here) != 0);
  });
  const double share = candidate.coverage * (conjuncts(candidate.premise).size() > 2 ? high : 1);
  return (is_tested ? fair : low) * std::min(1.0, 2 * share);
}

double Appraiser::worth_of(const Candidate& candidate) const {
  const bool is_main = is_in_function(point_.kind) && function_name(point_.owner) == "main";
  if (candidate.is_incidental || (is_main && (point_.kind == PointKind::entry || point_.footprint.is_known) && !is_inner(point_.kind))) {
    return 0;
  }
  if (!point_.footprint.is_known) {
    return worth_without_code(candidate, point_);
  }
  if (candidate.claim->op == Op::calls) {
    return worth_across_calls(*candidate.claim);
  }
  if (candidate.topic == Topic::modifies) {
    return point_.footprint.writes.empty() ? (candidate.claim->op == Op::unchanged ? slight : 0) : fair;
  }
  const Claim claim = claim_in(candidate);
  double worth = 0;
  if (claim.variables.empty() || (is_in_function(point_.kind) && claim.is_numerology())) {
    return 0;
  }
  if (is_shared(point_.kind)) {
    worth = of_shared_state(claim);
  } else if (claim.topic == Topic::frame) {
    // Whether a pointer stays is as often up to the allocator.
    worth = claim.is_conditional && claim.has_output && claim.subject().kind != Kind::pointer && claim.all_are(written_here) ? fair : 0;
  } else {
    worth = claim.has_output ? of_outputs(claim) : of_inputs(claim);
  }
  worth *= of_premise(candidate);
  return worth < least_worth ? 0 : worth;
}

LineKind Appraiser::kind_of(const Candidate& candidate) const {
  const bool has_output = std::ranges::any_of(columns_of(candidate.claim), [&](size_t column) { return is_output_[column]; });
  return {point_.kind, candidate.topic, candidate.source, point_.footprint.is_known && !has_output};
}

Expr Appraiser::simplified(const Expr& line) const {
  if (line->op == Op::unchanged || line->operands.empty()) {
    return line->op == Op::variable && later_[line->column] ? variable_at(point_, later_[line->column].value_or(0)) : line;
  }
  Node node = *line;
  for (Expr& operand : node.operands) {
    operand = simplified(operand);
  }
  return make(std::move(node));
}

} // namespace tacit::inference
