// The weights rank kinds of statement as a contract would: an equation that gives an output, then
// relations between values, and then facts about one value. A fact counts only if the code could
// have made it so. A bound that is no constant of the function's, a text that it was handed, or a
// case that it provides for and no run reached, describes the tests.
#include "inference/search/worth.h"

#include "base/text.h"
#include "inference/terms/terms.h"
#include "spec/expr/binder.h"
#include "spec/expr/call_forms.h"
#include "spec/logic/evaluator.h"

#include <algorithm>
#include <ranges>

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

constexpr size_t few_values = 3;

bool has_node(const Expr& expr, const std::function<bool(const Node&)>& test) {
  return test(*expr) || std::ranges::any_of(expr->operands,
                                            [&](const Expr& each) { return has_node(each, test); });
}

/// Where nothing is known of the code, as with Daikon's traces or a table.
double worth_without_code(const Candidate& candidate, const Point& point) {
  constexpr double of_inputs = 0.1;
  constexpr double of_one_field = 0.3;
  constexpr double of_an_equation = 2;
  constexpr double of_a_frame = 4;
  const bool is_of_one_value = candidate.premise == nullptr &&
                               columns_of(candidate.claim).size() == 1 &&
                               candidate.topic != Topic::sequence;
  if (point.kind == PointKind::entry || (point.kind == PointKind::program && is_of_one_value)) {
    return of_inputs;
  }
  if (candidate.topic == Topic::equation) {
    return of_an_equation;
  }
  if (candidate.topic == Topic::frame && candidate.premise == nullptr) {
    return of_a_frame;
  }
  return point.kind == PointKind::object && is_of_one_value ? of_one_field : 1;
}

/// Functions that merely take one type are called in some order too. It is a protocol if their
/// names say that they begin or end something.
double worth_across_calls(const Node& rule) {
  constexpr std::string_view beginnings =
      "init new create open start begin alloc lock acquire reset setup connect";
  constexpr std::string_view endings = "free fini close destroy delete end stop release unlock";
  const auto says = [](std::string name, std::string_view words) {
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
    return std::ranges::any_of(split(words, ' '), [&](std::string_view word) {
      return name.find(word) != std::string::npos;
    });
  };
  const std::vector<std::string> names = names_in(rule);
  switch (form_of(rule)) {
  case CallForm::inverse:
  case CallForm::symmetric:
    return high;
  case CallForm::increasing:
  case CallForm::decreasing:
  case CallForm::idempotent:
    return low;
  case CallForm::deterministic:
    return slight;
  case CallForm::first:
    return std::ranges::all_of(names,
                               [&](const std::string& each) { return says(each, beginnings); })
               ? fair
               : 0;
  case CallForm::final:
    return says(names[0], endings) ? fair : 0;
  case CallForm::followed_by:
    return says(names[0], beginnings) && says(names[1], endings) ? fair : 0;
  default:
    return says(names[1], beginnings) ? low : 0;
  }
}

size_t variety_of(const Column& column) {
  std::set<int64_t> values;
  for (size_t row = 0; row < column.values.size() && values.size() <= few_values; ++row) {
    if (column.presence[row] != Presence::missing) {
      values.insert(column.values[row]);
    }
  }
  return values.size();
}

/// Whether most of a text's values look like the names of files.
bool holds_paths(const Column& column) {
  size_t paths = 0;
  size_t texts = 0;
  for (size_t row = 0; row < column.presence.size(); ++row) {
    if (const std::string text = column.presence[row] == Presence::present ? column.text(row) : "";
        !text.empty()) {
      ++texts;
      paths +=
          text.find_first_of("/.") != std::string::npos &&
                  text.find_first_of(" \n\"{<") == std::string::npos &&
                  std::ranges::any_of(text, [](unsigned char c) { return std::isalpha(c) != 0; })
              ? 1
              : 0;
    }
  }
  return 2 * paths > texts;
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
    return std::ranges::all_of(
        variables, [&](const Variable* each) { return (each->touches & touches) != 0; });
  }
  [[nodiscard]] bool any_is(uint8_t touches) const {
    return std::ranges::any_of(
        variables, [&](const Variable* each) { return (each->touches & touches) != 0; });
  }
  [[nodiscard]] bool has_characters() const {
    return std::ranges::any_of(variables,
                               [](const Variable* each) {
                                 return each->kind == Kind::character ||
                                        (each->kind == Kind::integer && each->bits == 8 &&
                                         each->path.ends_with(Path::Move::subscript));
                               }) &&
           !has_op(expr, Op::size);
  }
  [[nodiscard]] bool has_kind(Kind kind) const {
    return std::ranges::any_of(variables, [&](const Variable* each) { return each->kind == kind; });
  }
  /// Whether it is arithmetic of a kind that the code does not do with these values.
  [[nodiscard]] bool is_numerology(PointKind point) const {
    const bool has_bits =
        has_node(expr, [](const Node& node) { return is_bitwise(node.op) || is_shift(node.op); });
    const bool divides =
        has_op(expr, Op::remainder) || has_op(expr, Op::divide) || has_op(expr, Op::power_of_two);
    const bool multiplies = has_node(expr, [](const Node& node) {
      return node.op == Op::multiply && !columns_of(node.operands[0]).empty() &&
             !columns_of(node.operands[1]).empty();
    });
    const bool has_fields = std::ranges::any_of(
        variables, [](const Variable* each) { return each->path.has_fields(); });
    const bool is_numeric =
        !is_among(topic, {Topic::value, Topic::frame}) &&
        (expr->op != Op::equal || has_op(expr, Op::add) || has_op(expr, Op::subtract));
    return (has_bits && !all_are(as_bits)) ||
           (divides && topic == Topic::arithmetic &&
            (!all_are(as_bits | in_steps) || expr->op == Op::not_equal)) ||
           ((divides || multiplies) && has_fields &&
            (!any_is(in_steps | as_bits) || (multiplies && !is_natural)) && !is_inner(point)) ||
           (is_numeric && has_kind(Kind::enumeration));
  }
};

void Appraiser::find_roles(const Block& rows) {
  for (size_t column = 0; column < point_.variables.size(); ++column) {
    const Variable& variable = point_.variables[column];

    if (variable.original || variable.by_value || point_.kind == PointKind::entry) {
      is_stale_[column] = (variable.touches & read) == 0;
      for (const Path::Step& step : variable.path.steps()) {
        const std::optional<size_t> index =
            step.move == Path::Move::subscript
                ? point_.find(Path::parse(split(step.name, ' ')[0]), variable.original)
                : std::nullopt;
        is_stale_[column] =
            is_stale_[column] || (index && (point_.variables[*index].touches & read) == 0);
      }
      continue;
    }
    const std::optional<size_t> before = point_.find(variable.path, /*original=*/true);
    is_output_[column] = !before || !is_never_changed(rows.columns[column], rows.columns[*before]);
    if (!is_output_[column] && (variable.touches & written) == 0 &&
        point_.kind == PointKind::exit) {
      later_[before.value_or(column)] = column;
    }
  }
  // Where the files are is no fact about the code.
  for (size_t column = 0; column < point_.variables.size(); ++column) {
    if (const Variable& text = point_.variables[column];
        text.shape == Shape::text && holds_paths(rows.columns[column])) {
      for (size_t other = 0; other < point_.variables.size(); ++other) {
        is_stale_[other] = is_stale_[other] || covers(text.path, point_.variables[other].path);
      }
    }
  }
  // A function that hands an argument back has the same fields under two names.
  const std::optional<size_t> result = point_.find(Path::named(std::string(result_root)));
  for (size_t column = 0; result && column < point_.variables.size(); ++column) {
    const auto is_same = [](int64_t returned, int64_t given) {
      return returned == 0 || returned == given;
    };
    if (point_.variables[column].by_value && point_.variables[column].kind == Kind::pointer &&
        std::ranges::equal(rows.columns[*result].values, rows.columns[column].values, is_same)) {
      for (size_t field = 0; field < point_.variables.size(); ++field) {
        is_stale_[field] = is_stale_[field] ||
                           (point_.variables[field].origin == Origin::result && field != result);
      }
    }
  }
}

Appraiser::Appraiser(const Point& point, const Block& rows, Surroundings surroundings)
    : point_(point), surroundings_(surroundings), variety_(point.variables.size()),
      is_stale_(point.variables.size()), is_output_(point.variables.size()),
      later_(point.variables.size()) {
  if (!point.footprint.is_known || spans_calls(point.kind)) {
    return;
  }
  std::ranges::transform(rows.columns, variety_.begin(), variety_of);
  if (!is_in_function(point.kind)) {
    return;
  }
  find_roles(rows);
  for (const std::string& text :
       point.kind == PointKind::entry ? point.conditions : std::vector<std::string>()) {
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
    const auto is_near = [&](int64_t constant) {
      return value >= Wide{constant} - 1 && value <= Wide{constant} + 1;
    };
    return (value >= -1 && value <= 2) || std::ranges::any_of(point_.constants, is_near) ||
           std::ranges::count(point_.footprint.results, value) > 0;
  };
  return !has_node(expr, [&](const Node& node) {
    return node.op == Op::list || (node.op == Op::integer && !is_in_code(node.integer)) ||
           (node.op == Op::real && node.real != 0 && std::abs(node.real) != 1);
  });
}

Appraiser::Claim Appraiser::claim_in(const Candidate& candidate) const {
  Claim claim{candidate.claim, candidate.topic, candidate.premise != nullptr,
              columns_of(candidate.claim)};
  // A rule's topic says how it was found, and not what it claims.
  if (claim.topic == Topic::rule) {
    const bool is_null =
        claim.expr->operands.size() == 2 && claim.expr->operands[1]->spelling == "NULL";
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

/// True of any data: an element is in its array, and equal subscripts give equal elements.
bool Appraiser::is_empty(const Claim& claim) const {
  for (const Variable* element : claim.variables) {
    for (const Variable* other :
         is_one_element(*element, point_) ? claim.variables : std::vector<const Variable*>()) {
      if (other != element && covers(other->path, element->path) &&
          (other->original == element->original || other->is_sequence())) {
        return true;
      }
    }
  }
  // Enough coefficients fit any few values.
  const bool is_fitted =
      claim.topic == Topic::equation &&
      (claim.columns.size() > 2 || !claim.is_natural || has_op(claim.expr, Op::size)) &&
      std::ranges::any_of(claim.columns, [&](size_t column) { return variety_[column] <= 2; }) &&
      std::ranges::any_of(claim.variables,
                          [&](const Variable* each) { return each->path != claim.subject().path; });
  return is_fitted;
}

/// A parser's contract names the character that it begins or ends at. Blanks and line ends vary
/// more than tests show.
double Appraiser::of_characters(const Claim& claim) const {
  constexpr size_t most_choices = 3;
  const Expr& expr = claim.expr;
  const bool has_a_text = std::ranges::any_of(claim.variables, &Variable::is_sequence);
  if (claim.relates()) {
    const bool is_exact =
        (expr->op == Op::equal && (claim.is_natural || claim.columns.size() == 2)) ||
        (has_a_text && is_among(expr->op, {Op::prefix, Op::reversed, Op::permutation}));
    return claim.has_output && is_exact ? high : 0;
  }
  const bool is_one_of_few =
      expr->op == Op::equal ||
      (expr->op == Op::member && expr->operands[1]->operands.size() <= most_choices);
  const bool has_a_blank = has_node(expr->operands.back(), [](const Node& node) {
    return node.op == Op::integer &&
           is_among(static_cast<int>(node.integer), {' ', '\t', '\n', '\r'});
  });
  if (!is_one_of_few || (expr->op == Op::member && claim.has_output && !claim.is_natural) ||
      (has_a_blank && !claim.all_are(written_here))) {
    return 0;
  }
  const Path& path = claim.subject().path;
  const bool is_chosen =
      !has_a_text && !path.text().ends_with("[0]") && !path.ends_with(Path::Move::target);
  return is_chosen || claim.is_natural ? (claim.has_output ? full : high) : 0;
}

double Appraiser::of_an_order(const Claim& claim) const {
  const bool do_meet = std::ranges::all_of(claim.variables, [&](const Variable* each) {
    return groups_meet(each->own_group, claim.subject().own_group);
  });
  const bool has_flags =
      claim.all_are(as_bits) && claim.subject().path.text().find("flag") != std::string::npos;
  const bool is_a_step = claim.subject().path == claim.variables.back()->path;
  const bool is_loose = claim.topic == Topic::bound && !is_a_step;
  if (claim.expr->op == Op::not_equal || has_flags || !claim.is_natural || is_loose ||
      claim.has_kind(Kind::real) || std::ranges::any_of(claim.variables, [&](const Variable* each) {
        return each->path.has(Path::Move::chain) &&
               (!is_a_step || !each->path.ends_with(Path::Move::chain));
      })) {
    return 0;
  }
  return (do_meet                                          ? fair
          : claim.has_output && claim.any_is(written_here) ? slight
                                                           : 0) *
         (claim.topic == Topic::bound ? high : 1) * (claim.has_output ? 1.2 : 1);
}

/// Whether a bound on an input keeps the code from going wrong: it is on a subscript, on the length
/// of an array whose elements are named, or on the size of a container.
bool Appraiser::is_relied_on(const Claim& claim) const {
  const Variable& subject = claim.subject();
  if (subject.is_sequence()) {
    return has_op(claim.expr, Op::size) && subject.parent.empty() && subject.shape != Shape::text &&
           !subject.path.has(Path::Move::chain);
  }
  return std::ranges::any_of(point_.variables, [&](const Variable& each) {
    const auto is_its_index = [&](const Path::Step& step) {
      return step.move == Path::Move::subscript && split(step.name, ' ')[0] == subject.path.text();
    };
    const auto is_its_first = [&](const Variable& element) {
      return element.path.text() == each.path.text_at("0");
    };
    return std::ranges::any_of(each.path.steps(), is_its_index) ||
           (each.length == subject.path && std::ranges::any_of(point_.variables, is_its_first));
  });
}

double Appraiser::of_inputs(const Claim& claim) const {
  const Op op = claim.expr->op;
  const Variable& subject = claim.subject();
  if (!claim.all_are(read) || one_sided_.contains(claim.columns)) {
    return 0;
  }
  if (claim.has_characters()) {
    return of_characters(claim);
  }
  if (claim.relates() && is_among(claim.topic, {Topic::order, Topic::bound})) {
    return of_an_order(claim);
  }
  switch (claim.topic) {
  case Topic::equation:
    return has_op(claim.expr, Op::min) || has_op(claim.expr, Op::max) || has_op(claim.expr, Op::sum)
               ? 0
               : fair;
  case Topic::sequence:
    return op == Op::sorted ||
                   (op == Op::all && has_op(claim.expr, Op::position) && !subject.path.has_fields())
               ? fair
               : 0;
  case Topic::null:
    if (subject.by_value) { // within one file, the callers are there to see
      return op == Op::not_equal && claim.all_are(read_here) &&
                     (!point_.file_local || claim.is_conditional)
                 ? slight
                 : 0;
    }
    return surroundings_.tested_pointers != nullptr &&
                   surroundings_.tested_pointers->contains(subject.path) && claim.all_are(read_here)
               ? low
               : 0;
  case Topic::bound:
    if (!claim.is_natural || subject.kind == Kind::real ||
        (subject.is_sequence() && !is_relied_on(claim))) {
      return 0;
    }
    return is_relied_on(claim) ? low
           : claim.all_are(read_here) && subject.by_value &&
                   variety_[claim.columns[0]] > few_values &&
                   (subject.is_signed || claim.any_is(in_steps))
               ? slight
               : 0;
  case Topic::arithmetic:
    return subject.by_value ? low : 0;
  default:
    return claim.is_conditional && claim.is_natural && subject.by_value && claim.all_are(read_here)
               ? low
               : 0;
  }
}

/// A constant, a set or nullness, of an output.
double Appraiser::of_a_value(const Claim& claim) const {
  const Variable& subject = claim.subject();
  const bool is_set = claim.expr->op == Op::member;
  const auto is_constant = [](const ReturnSite& site) {
    return site.text.find_first_of("0123456789") == std::string_view("return ").size();
  };
  if (subject.path.is(result_root) && !claim.is_conditional && !is_set) {
    // The code has another way out, or hands on an error, which no run came to.
    const bool is_certain =
        claim.topic == Topic::null
            ? !has_untaken_exit_
            : std::ranges::all_of(point_.sites, is_constant) && !has_untaken_exit_;
    return is_certain ? low : 0;
  }
  if (!claim.all_are(written_here) || subject.is_sequence()) {
    return claim.all_are(written_here) && claim.is_natural && subject.parent.empty() ? low : 0;
  }
  // Of a result's fields, the code may have set only some.
  const double certainty = subject.origin == Origin::result && subject.path.has_fields() ? low : 1;
  if (claim.topic == Topic::null) {
    return (claim.is_conditional ? high : fair) * certainty;
  }
  // What the code adds to or doubles has a constant value only while the tests are small.
  const bool is_cleared = claim.expr->operands.size() == 2 &&
                          claim.expr->operands[1]->op == Op::integer &&
                          claim.expr->operands[1]->integer <= 0;
  const bool grows = subject.kind == Kind::integer && subject.origin != Origin::result &&
                     claim.all_are(read) && !is_cleared;
  if (!claim.is_natural || grows) {
    return 0;
  }
  return (is_set ? fair : full) * certainty;
}

double Appraiser::of_outputs(const Claim& claim) const {
  const Op op = claim.expr->op;
  if (claim.has_characters()) {
    return of_characters(claim);
  }
  if (claim.relates() && is_among(claim.topic, {Topic::order, Topic::bound})) {
    return of_an_order(claim);
  }
  switch (claim.topic) {
  case Topic::equation:
    return full;
  case Topic::sequence: {
    const bool is_weak =
        is_among(op, {Op::printable, Op::logical_not, Op::subset, Op::subsequence}) ||
        has_op(claim.expr, Op::list);
    const bool is_of_a_field = std::ranges::any_of(claim.variables, [](const Variable* each) {
      return each->path.has_elements() && !each->path.ends_with(Path::Move::elements) &&
             !each->path.ends_with(Path::Move::chain);
    });
    return is_weak || (is_of_a_field && op == Op::prefix) ? 0 : is_of_a_field ? low : high;
  }
  case Topic::arithmetic:
    return claim.relates() && !has_op(claim.expr, Op::multiply) ? 0 : low;
  case Topic::bound: {
    const bool is_a_limit = has_node(
        claim.expr, [](const Node& node) { return node.op == Op::integer && node.integer > 1; });
    const bool is_dull = variety_[claim.columns[0]] <= 2 || !claim.all_are(written_here) ||
                         claim.subject().kind == Kind::real ||
                         (claim.subject().is_sequence() && !is_relied_on(claim) &&
                          claim.subject().path.has_fields());
    return !claim.is_natural || op == Op::not_equal || is_dull ? 0 : is_a_limit ? high : low;
  }
  default:
    return of_a_value(claim);
  }
}

double Appraiser::of_shared_state(const Claim& claim) const {

  const size_t least_users = claim.relates() ? 2 : enough_users;
  if ((point_.kind == PointKind::object && surroundings_.users < least_users) ||
      claim.has_characters()) {
    return 0;
  }
  switch (claim.topic) {
  case Topic::equation:
    return full;
  case Topic::order:
    return claim.expr->op == Op::not_equal ||
                   std::ranges::any_of(
                       claim.variables,
                       [](const Variable* each) { return each->path.has(Path::Move::chain); })
               ? 0
               : high;
  case Topic::sequence:
    return has_op(claim.expr, Op::list) ? 0 : fair;
  case Topic::bound:
  case Topic::null:
    return claim.is_natural && !claim.relates() && claim.expr->op != Op::equal &&
                   claim.subject().shape != Shape::text && !claim.subject().path.has_fields() &&
                   !claim.subject().path.has(Path::Move::chain) &&
                   (point_.kind == PointKind::object || claim.subject().is_signed)
               ? slight
               : 0;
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
    is_tested = is_tested && (!is_in_function(point_.kind) ||
                              (point_.variables[variable.column].touches & read_here) != 0);
  });
  const double share = candidate.coverage * (conjuncts(candidate.premise).size() > 2 ? high : 1);
  return is_tested ? fair * std::min(1.0, 2 * share) : 0;
}

/// That a function modifies nothing is news only if it could.
double Appraiser::of_a_frame(const Candidate& candidate) const {
  const bool could = std::ranges::any_of(columns_of(candidate.claim), [&](size_t column) {
    return !point_.variables[column].read_only && point_.variables[column].origin != Origin::global;
  });
  return !point_.footprint.writes.empty() ? fair : could ? low : 0;
}

double Appraiser::worth_of(const Candidate& candidate) const {
  const bool is_main = is_in_function(point_.kind) && function_name(point_.owner) == "main";
  if (candidate.is_incidental ||
      (is_main && (point_.kind == PointKind::entry || point_.footprint.is_known) &&
       !is_inner(point_.kind))) {
    return 0;
  }
  if (!point_.footprint.is_known) {
    return worth_without_code(candidate, point_);
  }
  if (candidate.claim->op == Op::calls) {
    return worth_across_calls(*candidate.claim);
  }
  if (candidate.topic == Topic::modifies) {
    return of_a_frame(candidate);
  }
  if (candidate.is_in_code) {
    return full;
  }
  const Claim claim = claim_in(candidate);
  double worth = 0;
  const auto is_stale = [&](size_t column) { return is_stale_[column]; };
  const bool restates_the_exit =
      candidate.source == Source::site && !claim.variables.empty() &&
      (!claim.has_output || (!claim.relates() && claim.subject().path.is(result_root)));
  if (claim.variables.empty() || restates_the_exit || is_empty(claim) ||
      (is_in_function(point_.kind) && claim.is_numerology(point_.kind)) ||
      (claim.topic != Topic::frame &&
       std::ranges::any_of(columns_of(candidate.whole()), is_stale))) {
    return 0;
  }
  if (is_shared(point_.kind)) {
    worth = of_shared_state(claim);
  } else if (claim.topic == Topic::frame) {
    // Whether a pointer stays is as often up to the allocator.
    worth = claim.is_conditional && claim.has_output && claim.subject().kind != Kind::pointer &&
                    !claim.subject().is_sequence() && claim.all_are(written_here)
                ? fair
                : 0;
  } else {
    worth = !claim.has_output ? of_inputs(claim)
                              : of_outputs(claim) * (claim.any_is(written_here) ? 1 : high);
  }
  worth *= of_premise(candidate);
  return worth < least_worth ? 0 : worth;
}

LineKind Appraiser::kind_of(const Candidate& candidate) const {
  const bool has_output = std::ranges::any_of(columns_of(candidate.claim),
                                              [&](size_t column) { return is_output_[column]; });
  const std::vector<size_t> columns = columns_of(candidate.claim);
  const bool is_a_character =
      columns.size() == 1 && point_.variables[columns[0]].kind == Kind::character;
  return {point_.kind,      candidate.topic,
          candidate.source, point_.footprint.is_known && !has_output,
          is_a_character,   candidate.is_in_code};
}

Expr Appraiser::simplified(const Expr& line) const {
  if (line->op == Op::unchanged || line->operands.empty()) {
    return line->op == Op::variable && later_[line->column]
               ? variable_at(point_, later_[line->column].value_or(0))
               : line;
  }
  Node node = *line;
  for (Expr& operand : node.operands) {
    operand = simplified(operand);
  }
  return make(std::move(node));
}

} // namespace tacit::inference
