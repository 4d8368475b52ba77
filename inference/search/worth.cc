// The weights rank kinds of statement as a contract would: an equation that gives an output, then
// relations between values, and then facts about one value. A fact counts only if the code could
// have made it so. A bound that is no constant of the function's, a text that it was handed, or a
// case that it provides for and no run reached, describes the tests.
#include "inference/search/worth.h"

#include "base/text.h"
#include "spec/expr/call_forms.h"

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

/// Where nothing is known of the code, as with Daikon's traces or a table.
double worth_without_code(const Candidate& candidate, const Point& point) {
  constexpr double of_inputs = 0.1;
  constexpr double of_one_field = 0.3;
  constexpr double of_an_equation = 2;
  // An inequality that n rows keep is broken by about one new row in n. Rows that lie exactly on a
  // line are hardly an accident, even if they are a tenth of the table.
  constexpr double of_an_equation_in_a_table = 16;
  constexpr double of_a_frame = 4;
  const bool is_of_one_value = candidate.premise == nullptr &&
                               columns_of(candidate.claim).size() == 1 &&
                               candidate.topic != Topic::sequence;
  if (point.kind == PointKind::entry || (point.kind == PointKind::program && is_of_one_value)) {
    return of_inputs;
  }
  if (candidate.topic == Topic::equation) {
    return point.kind == PointKind::table ? of_an_equation_in_a_table : of_an_equation;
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
  case CallForm::never_after:
    return says(names[0], beginnings) || says(names[1], beginnings) ? low : 0;
  default:
    return says(names[1], beginnings) ? low : 0;
  }
}

/// A parser's contract names the character that it begins or ends at. Blanks and line ends vary
/// more than tests show.
double of_characters(const Claim& claim, const Point& point) {
  constexpr size_t most_choices = 3;
  const Expr& expr = claim.expr;
  const bool has_a_text = std::ranges::any_of(claim.variables, &Variable::is_sequence);
  if (claim.relates()) {
    const bool is_exact =
        (expr->op == Op::equal && (claim.is_natural || claim.columns.size() == 2)) ||
        (has_a_text && is_among(expr->op, {Op::prefix, Op::reversed, Op::permutation}));
    return claim.has_output && is_exact && claim.topic != Topic::arithmetic ? high : 0;
  }
  if (has_a_text && expr->op == Op::prefix) {
    const bool is_spelled_out = std::ranges::all_of(expr->operands[0]->list, [&](int64_t letter) {
      return std::ranges::count(point.footprint.results, letter) > 0;
    });
    return claim.has_output && claim.is_conditional && is_spelled_out ? high : 0;
  }
  // Where a stored pointer is in a text, its prefix tells.
  if (has_a_text && claim.is_conditional && claim.subject().path.has_fields()) {
    return 0;
  }
  if (!claim.has_output && is_among(claim.subject().origin, {Origin::global, Origin::member}) &&
      !claim.subject().path.has(Path::Move::subscript)) {
    return 0;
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
      !has_a_text && !path.ends_with(Path::Move::target) &&
      (!path.ends_with(Path::Move::subscript) || std::isdigit(path.steps().back().name[0]) == 0);
  return is_chosen || (claim.is_natural && (claim.has_output || claim.has_kind(Kind::character)))
             ? (claim.has_output ? full : high)
             : 0;
}

double of_an_order(const Claim& claim) {
  const bool do_meet = std::ranges::all_of(claim.variables, [&](const Variable* each) {
    return groups_meet(each->own_group, claim.subject().own_group);
  });
  const bool has_flags =
      claim.all_are(as_bits) && claim.subject().path.text().find("flag") != std::string::npos;
  const bool is_a_step = claim.is_of_one_path();
  const bool has_only_texts = std::ranges::all_of(
      claim.variables, [](const Variable* each) { return each->shape == Shape::text; });
  const bool is_loose =
      (claim.topic == Topic::bound || (has_only_texts && claim.is_conditional)) && !is_a_step;
  // That a callee only ever moves a value one way is said at the callee.
  const bool is_a_drift =
      is_a_step && !claim.any_is(written_here) &&
      !is_among(claim.expr->op, {Op::less, Op::greater}) &&
      (claim.subject().path.has_fields() || claim.subject().origin == Origin::member);
  if (claim.expr->op == Op::not_equal || has_flags || is_a_drift || !claim.is_natural || is_loose ||
      claim.has_kind(Kind::real) || claim.has_kind(Kind::boolean) ||
      std::ranges::any_of(claim.variables, [&](const Variable* each) {
        return each->path.has(Path::Move::chain) &&
               (!is_a_step || !each->path.ends_with(Path::Move::chain));
      })) {
    return 0;
  }
  return (do_meet                                   ? fair
          : is_a_step && claim.any_is(written_here) ? slight
                                                    : 0) *
         (claim.topic == Topic::bound ? high : 1) * (claim.has_output ? 1.2 : 1);
}

} // namespace

double Appraiser::of_inputs(const Claim& claim) const {
  const Op op = claim.expr->op;
  const Variable& subject = claim.subject();
  if (!claim.all_are(read) || roles_.went_one_way(claim.columns)) {
    return 0;
  }
  if (claim.has_characters()) {
    return of_characters(claim, point_);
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
    return op == Op::sorted || claim.is_a_search() ||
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
    return surroundings_.tested_pointers.contains(subject.path) && claim.all_are(read_here) ? low
                                                                                            : 0;
  case Topic::bound:
    if (!claim.is_natural || subject.kind == Kind::real ||
        (subject.is_sequence() && !claim.is_relied_on(point_))) {
      return 0;
    }
    // What is counted down must not be used up.
    if (claim.all_are(written_here) && op == Op::greater &&
        claim.expr->operands[1]->op == Op::integer && claim.expr->operands[1]->integer == 0 &&
        !claim.is_conditional) {
      return slight;
    }
    return claim.is_relied_on(point_) ? low
           : claim.all_are(read_here) && subject.by_value &&
                   roles_.variety(claim.columns[0]) > Roles::few_values &&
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
    const auto is_handed_on = [](const ReturnSite& site) {
      return site.text.find_first_of("(?") != std::string::npos;
    };
    const bool is_certain =
        !roles_.has_untaken_exit() &&
        (claim.topic == Topic::null ? std::ranges::none_of(point_.sites, is_handed_on)
                                    : std::ranges::all_of(point_.sites, is_constant));
    return is_certain ? low : 0;
  }
  if (!claim.all_are(written_here) || subject.is_sequence()) {
    return claim.all_are(written_here) && claim.is_natural && subject.parent.empty() ? low : 0;
  }
  // Of a result's fields, the code may have set only some.
  const double certainty = subject.origin == Origin::result && subject.path.has_fields() ? low : 1;
  if (claim.topic == Topic::null) {
    // A cursor that is only moved on is null if it was.
    const bool is_moved = claim.all_are(read) && !claim.is_conditional &&
                          claim.expr->op == Op::not_equal && !subject.path.has_fields() &&
                          subject.origin == Origin::parameter;
    return is_moved ? 0 : (claim.is_conditional ? high : fair) * certainty;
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
    return of_characters(claim, point_);
  }
  if (claim.relates() && is_among(claim.topic, {Topic::order, Topic::bound})) {
    return of_an_order(claim);
  }
  switch (claim.topic) {
  case Topic::equation: {
    // Where a block begins, the first of its elements is too.
    const bool is_first_of_a_block =
        claim.is_conditional && claim.has_kind(Kind::pointer) &&
        claim.subject().path.is(result_root) != claim.variables.back()->path.is(result_root) &&
        !claim.is_of_arguments_and_result() && !claim.is_under_an_outcome;
    // A step that callees take is constant only as far as the runs went one way.
    const bool is_a_guessed_step = !claim.is_conditional && !claim.any_is(written_here) &&
                                   roles_.has_untaken_exit() && claim.is_of_one_path();
    return is_first_of_a_block ? 0 : is_a_guessed_step ? low : full;
  }
  case Topic::sequence: {
    const auto has_few_values = [&](size_t column) {
      return !point_.variables[column].is_sequence() && roles_.variety(column) <= Roles::few_values;
    };
    const bool is_a_change = claim.relates() && claim.is_of_one_path();
    const bool is_weak = is_among(op, {Op::printable, Op::subsequence}) ||
                         (op == Op::descending && claim.subject().path.has_fields()) ||
                         (op == Op::subset && !is_a_change) ||
                         (op == Op::logical_not && !claim.is_a_search()) ||
                         (op == Op::member && std::ranges::any_of(claim.columns, has_few_values)) ||
                         has_op(claim.expr, Op::list);
    const bool is_of_a_field = std::ranges::any_of(claim.variables, [](const Variable* each) {
      return each->path.has_elements() && !each->path.ends_with(Path::Move::elements) &&
             !each->path.ends_with(Path::Move::chain);
    });
    return is_weak || (is_of_a_field && is_among(op, {Op::prefix, Op::subset})) ? 0
           : is_of_a_field                                                      ? low
                                                                                : high;
  }
  case Topic::arithmetic:
    return !claim.relates() || has_op(claim.expr, Op::multiply) ||
                   claim.is_of_arguments_and_result()
               ? low
               : 0;
  case Topic::bound: {
    const bool is_a_limit = has_node(
        claim.expr, [](const Node& node) { return node.op == Op::integer && node.integer > 1; });
    const bool is_dull = roles_.variety(claim.columns[0]) <= 2 || !claim.all_are(written_here) ||
                         claim.subject().kind == Kind::real ||
                         (!claim.subject().is_signed && !claim.subject().is_sequence() &&
                          !is_a_limit && op == Op::greater) ||
                         (claim.subject().is_sequence() && !claim.is_relied_on(point_) &&
                          claim.subject().path.has_fields());
    // Tests seldom reach the least that a value can be.
    const bool is_a_floor = is_a_limit && is_among(op, {Op::greater, Op::greater_equal}) &&
                            !claim.subject().path.is(result_root);
    return !claim.is_natural || op == Op::not_equal || is_dull || is_a_floor ? 0
           : is_a_limit                                                      ? high
                                                                             : low;
  }
  default:
    return of_a_value(claim);
  }
}

/// Which values a field takes, in few functions, is up to their callers. A relation, a shape or a
/// bound takes keeping.
bool Appraiser::is_kept_by_its_users(const Claim& claim) const {
  if (!surroundings_.types.contains(point_.owner)) {
    return false;
  }
  const TypeUse& use = surroundings_.types.at(point_.owner);
  const size_t least_users =
      claim.relates() || is_among(claim.topic, {Topic::sequence, Topic::bound}) ? 2 : 3;
  return (use.is_a_class || use.functions.size() >= least_users) &&
         (claim.relates() || use.touched.contains(claim.subject().path));
}

double Appraiser::of_shared_state(const Claim& claim) const {
  if ((point_.kind == PointKind::object && !is_kept_by_its_users(claim)) ||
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
    return claim.is_conditional && claim.is_natural && !claim.subject().path.has_fields() ? low : 0;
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
  bool is_tested = has_natural_constants(candidate.premise, point_);
  for_each_variable(candidate.premise, [&](const Node& variable) {
    is_tested = is_tested && (!is_in_function(point_.kind) ||
                              (point_.variables[variable.column].touches & read_here) != 0);
  });
  const double share = candidate.coverage * (conjuncts(candidate.premise).size() > 2 ? high : 1);
  return is_tested ? fair * std::min(1.0, 2 * share) : 0;
}

/// That a function leaves things alone is news only if it could change them.
double Appraiser::of_a_frame(const Candidate& candidate) const {
  const bool could = std::ranges::any_of(columns_of(candidate.claim), [&](size_t column) {
    return !point_.variables[column].read_only && point_.variables[column].origin != Origin::global;
  });
  const std::vector<Path>& writes = point_.footprint.writes;
  if (writes.empty()) {
    return could && !point_.owner.ends_with("const") ? low : 0;
  }
  return could || std::ranges::any_of(writes, &Path::has_fields) ? fair : 0;
}

double Appraiser::worth_of(const Candidate& candidate) const {
  if (candidate.reason != Reason::samples) {
    return full;
  }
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
  const Claim claim(candidate, point_, roles_);
  double worth = 0;
  const auto is_stale = [&](size_t column) { return roles_.is_stale(column); };
  const bool restates_the_exit =
      candidate.source == Source::site && !claim.variables.empty() &&
      (!claim.has_output || (!claim.relates() && claim.subject().path.is(result_root)));
  if (claim.variables.empty() || restates_the_exit || claim.is_empty(point_, roles_) ||
      claim.is_numerology(point_.kind) ||
      (is_in_function(point_.kind) && claim.is_a_callees_affair()) ||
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
  const bool has_output = std::ranges::any_of(
      columns_of(candidate.claim), [&](size_t column) { return roles_.is_output(column); });
  const std::vector<size_t> columns = columns_of(candidate.claim);
  const bool is_a_character =
      columns.size() == 1 && point_.variables[columns[0]].kind == Kind::character;
  return {point_.kind,      candidate.topic,
          candidate.source, point_.footprint.is_known && !has_output,
          is_a_character,   candidate.is_in_code,
          candidate.reason};
}

} // namespace tacit::inference
