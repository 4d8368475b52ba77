// What the authors assert, what the code takes for granted, and the hints that those give
// elsewhere.
#include "inference/families/assertions.h"

#include "inference/families/families.h"
#include "inference/terms/premises.h"
#include "spec/expr/binder.h"

#include <algorithm>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

/// Addresses have no order in a spec, so `begin <= end` becomes `distance(begin, end) >= 0`.
Expr with_distances(const Expr& test, const Point& point) {
  if (is_connective(test->op) || test->op == Op::logical_not) {
    std::vector<Expr> operands = test->operands;
    for (Expr& operand : operands) {
      operand = with_distances(operand, point);
    }
    return make(test->op, operands);
  }
  if (!is_comparison(test->op) || test->op == Op::equal || test->op == Op::not_equal ||
      test->operands[0]->op != Op::variable || test->operands[1]->op != Op::variable) {
    return test;
  }
  for (const size_t from : {0U, 1U}) {
    const Path distance =
        Path::distance(test->operands[from]->path, test->operands[1 - from]->path);
    if (point.find(distance)) {
      return make(from == 0 ? mirrored(test->op) : test->op,
                  {make({.op = Op::variable, .path = distance}), integer(0)});
    }
  }
  return test;
}

Topic topic_of_test(const Expr& claim) {
  const bool relates = columns_of(claim).size() > 1;
  if (!is_comparison(claim->op)) {
    return claim->op == Op::member ? Topic::value : Topic::condition;
  }
  if (claim->op == Op::equal || claim->op == Op::not_equal) {
    return relates                                     ? Topic::equation
           : claim->operands[0]->type == Type::address ? Topic::null
                                                       : Topic::value;
  }
  return relates ? Topic::order : Topic::bound;
}

void add_tests(std::span<const std::string> texts, Reason reason, const Point& point,
               Candidates& out) {
  constexpr double as_a_coin = 0.7;
  for (const Expr& claim : claims_in(texts, point)) {
    out.push_back(
        {.claim = claim, .topic = topic_of_test(claim), .surprise = as_a_coin, .reason = reason});
  }
}

/// A function that reads `a[1]`, and never tests the length of `a`, assumes two elements.
std::vector<std::string> least_lengths(const Point& entry) {
  std::vector<std::string> claims;
  for (const Variable& element : entry.variables) {
    const std::span<const Path::Step> steps = element.path.steps();
    const auto step = std::ranges::find(steps, Path::Move::subscript, &Path::Step::move);
    const Expr index = step == steps.end() ? nullptr : try_parse(step->name);
    if (index == nullptr || index->op != Op::integer || (element.touches & read_here) == 0) {
      continue;
    }
    const std::optional<size_t> array =
        entry.find(element.path.first_steps(static_cast<size_t>(step - steps.begin())).contents());
    const std::string length = array ? entry.variables[*array].length.text() : "";
    if (!length.empty() && std::ranges::none_of(entry.conditions, [&](const std::string& each) {
          return each.find(length) != std::string::npos;
        })) {
      claims.push_back(length + " > " + step->name);
    }
  }
  return claims;
}

/// A range does not end before it begins.
std::vector<std::string> ordered_ranges(const Point& entry) {
  std::vector<std::string> claims;
  for (const Variable& distance : entry.variables) {
    const auto is_a_parameter = [](const Path& end) { return end.steps().empty(); };
    if (!distance.path.ends().empty() && distance.origin == Origin::parameter &&
        std::ranges::all_of(distance.path.ends(), is_a_parameter)) {
      claims.push_back(distance.path.text() + " >= 0");
    }
  }
  return claims;
}

/// Whether it is a character or a kind at an index that the caller passes, as `text[beg]`.
bool is_a_chosen_element(const Variable& variable, const Point& entry) {
  const auto is_by_a_parameter = [&](const Path::Step& step) {
    const std::optional<size_t> index =
        step.move == Path::Move::subscript
            ? entry.find(Path::named(step.name.substr(0, step.name.find(" + "))))
            : std::nullopt;
    return index && entry.variables[*index].by_value;
  };
  return (variable.kind == Kind::character || variable.kind == Kind::enumeration) &&
         std::ranges::any_of(variable.path.steps(), is_by_a_parameter);
}

/// A function that never tests such an element, and always finds one value there, relies on it.
/// That holds only within a file, whose own code chooses the index.
void add_chosen_elements(const View& view, Candidates& out) {
  const Point& entry = view.point();
  for (size_t column = 0; column < entry.variables.size(); ++column) {
    const Variable& variable = entry.variables[column];
    const Column& values = view.block.columns[column];
    const auto row = std::ranges::find(view.rows, Presence::present,
                                       [&](uint32_t each) { return values.presence[each]; });
    const auto tests_it = [&](const std::string& text) {
      const Expr test = parse_and_bind(text, entry);
      return test != nullptr && std::ranges::binary_search(columns_of(test), column);
    };
    if (row != view.rows.end() && !variable.is_spare && !variable.is_sequence() &&
        is_a_chosen_element(variable, entry) && std::ranges::none_of(entry.conditions, tests_it)) {
      out.push_back({.claim = make(Op::equal, {variable_at(entry, column),
                                               literal(variable, values.values[*row])}),
                     .surprise = 1,
                     .reason = Reason::hint});
    }
  }
}

} // namespace

std::vector<Expr> claims_in(std::span<const std::string> texts, const Point& point) {
  std::vector<Expr> claims;
  const auto is_spare = [&](size_t column) { return point.variables[column].is_spare; };
  for (const std::string& text : texts) {
    const Expr whole = try_parse(text);
    for (const Expr& part : whole == nullptr ? std::vector<Expr>() : conjuncts(whole)) {
      const Expr bound = try_bind(with_distances(part, point), point);
      if (bound != nullptr && !columns_of(bound).empty() &&
          std::ranges::none_of(columns_of(bound), is_spare)) {
        claims.push_back(as_comparison(separate_claims(bound)[0], point));
      }
    }
  }
  return claims;
}

void conjecture_assertions(const Terms& terms, Candidates& out) {
  const Point& point = *terms.point;
  const Footprint& code = point.footprint;
  if (point.kind == PointKind::entry) {
    add_tests(code.preconditions, Reason::assertion, point, out);
    // No correct run passes null where every call dereferences it, or fails a test that every
    // caller makes.
    add_tests(code.needs, Reason::assertion, point, out);
    add_tests(code.assumptions, Reason::hint, point, out);
    add_tests(least_lengths(point), Reason::hint, point, out);
    add_tests(ordered_ranges(point), Reason::hint, point, out);
  } else if (point.kind == PointKind::exit) {
    add_tests(code.postconditions, Reason::assertion, point, out);
  }
  if (is_in_function(point.kind) && point.kind != PointKind::thrown) {
    add_tests(code.assertions, Reason::hint, point, out);
  }
}

// Hints are not yet known while rows are thinned. But each compares a variable with another or with
// a constant, and for that the witnesses stand for all the rows.
void propose_hints(const View& view, Candidates& out) {
  if (view.premise != View::Premise::none) {
    return;
  }
  const Point& point = view.point();
  if (point.kind == PointKind::entry && point.footprint.is_known && point.file_local) {
    add_chosen_elements(view, out);
  }
  Candidates hinted;
  add_tests(point.footprint.hints, Reason::hint, point, hinted);
  for (Candidate& each : hinted) {
    // A function that sets both to 0 satisfies either order.
    each.least_distinct = point.kind == PointKind::exit && each.topic == Topic::order ? 2 : 0;
  }
  std::ranges::copy_if(hinted, std::back_inserter(out), [&](const Candidate& each) {
    const std::vector<size_t> columns = columns_of(each.claim);
    return view.terms.retention == Retention::complete || is_shared(point.kind) ||
           groups_meet(point.variables[columns.front()].group,
                       point.variables[columns.back()].group);
  });
}

} // namespace tacit::inference
