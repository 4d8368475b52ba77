#include "inference/search/claim.h"

#include "base/text.h"
#include "inference/terms/terms.h"

#include <algorithm>
#include <cmath>

namespace tacit::inference {

using namespace base;
using namespace spec;
using namespace trace;

bool has_natural_constants(const Expr& expr, const Point& point) {
  const bool has_an_order = has_node(expr, [](const Node& node) {
    return is_comparison(node.op) && !is_among(node.op, {Op::equal, Op::not_equal});
  });
  const auto is_in_code = [&](Wide value) {
    const auto is_near = [&](int64_t constant) {
      return value >= Wide{constant} - 1 && value <= Wide{constant} + 1;
    };
    return (value >= -1 && value <= 2) || std::ranges::any_of(point.constants, is_near) ||
           (!has_an_order && std::ranges::count(point.footprint.results, value) > 0);
  };
  return !has_node(expr, [&](const Node& node) {
    return node.op == Op::list || (node.op == Op::integer && !is_in_code(node.integer)) ||
           (node.op == Op::real && node.real != 0 && std::abs(node.real) != 1);
  });
}

Expr up_to_the_end(const Expr& line, const Point& point) {
  if (!point.footprint.is_known || !is_in_function(point.kind)) {
    return line;
  }
  if (is_among(line->op, {Op::implies, Op::all})) {
    Node node = *line;
    node.operands.back() = up_to_the_end(node.operands.back(), point);
    return make(std::move(node));
  }
  if (!is_among(line->op, {Op::less, Op::greater})) {
    return line;
  }
  const Expr& position = line->operands[line->op == Op::less ? 0 : 1];
  const Expr& limit = line->operands[line->op == Op::less ? 1 : 0];
  const std::vector<size_t> columns = columns_of(limit);
  if (position->op != Op::variable || columns.size() != 1) {
    return line;
  }
  const Variable& whole = point.variables[columns[0]];
  const bool is_a_size = limit->op == Op::size
                             ? whole.shape == Shape::text
                             : limit->op == Op::variable &&
                                   (whole.path.ends_with(Path::Move::field) ||
                                    whole.path.ends_with(Path::Move::arrow)) &&
                                   is_one_of(whole.path.steps().back().name, "size len length");
  const bool is_an_end = position->path.ends_with(Path::Move::target) ||
                         position->path.has(Path::Move::subscript) || position->path.has_elements();
  return is_a_size && is_an_end
             ? make(line->op == Op::less ? Op::less_equal : Op::greater_equal, line->operands)
             : line;
}

Claim::Claim(const Candidate& candidate, const Point& point, const Roles& roles)
    : expr(candidate.claim), topic(candidate.topic), is_conditional(candidate.premise != nullptr),
      is_under_an_outcome(is_among(candidate.source, {Source::result, Source::site})),
      columns(columns_of(expr)), is_natural(has_natural_constants(expr, point)) {
  // A rule's topic says how it was found, and not what it claims.
  if (topic == Topic::rule) {
    const bool is_null = expr->operands.size() == 2 && expr->operands[1]->spelling == "NULL";
    topic = columns.size() > 1 ? Topic::equation : is_null ? Topic::null : Topic::value;
    topic = expr->op == Op::unchanged ? Topic::frame : topic;
  }
  for (const size_t column : columns) {
    variables.push_back(&point.variables[column]);
    has_output = has_output || roles.is_output(column);
  }
}

bool Claim::all_are(uint8_t touches) const {
  return std::ranges::all_of(variables,
                             [&](const Variable* each) { return (each->touches & touches) != 0; });
}

bool Claim::any_is(uint8_t touches) const {
  return std::ranges::any_of(variables,
                             [&](const Variable* each) { return (each->touches & touches) != 0; });
}

bool Claim::has_characters() const {
  return std::ranges::any_of(variables,
                             [](const Variable* each) {
                               return each->kind == Kind::character ||
                                      (each->kind == Kind::integer && each->bits == 8 &&
                                       each->path.ends_with(Path::Move::subscript));
                             }) &&
         !has_op(expr, Op::size);
}

bool Claim::has_kind(Kind kind) const {
  return std::ranges::any_of(variables, [&](const Variable* each) { return each->kind == kind; });
}

bool Claim::is_of_arguments_and_result() const {
  return std::ranges::all_of(variables, [](const Variable* each) {
    return each->path.steps().empty() && (each->by_value || each->origin == Origin::result);
  });
}

bool Claim::is_a_search() const {
  return is_under_an_outcome && topic == Topic::sequence && has_op(expr, Op::member) &&
         std::ranges::any_of(variables, [](const Variable* each) {
           return each->by_value && !each->is_sequence();
         });
}

bool Claim::is_a_callees_affair() const {
  const auto all_fields = [&](const auto& test) {
    return relates() && std::ranges::all_of(variables, [&](const Variable* each) {
             return each->path.has_fields() && each->path.root() == subject().path.root() &&
                    test(*each);
           });
  };
  const auto is_inner = [](const Variable& each) {
    return each.origin != Origin::result && each.path.container().ends_with(Path::Move::field) &&
           !each.path.has(Path::Move::subscript) && !each.path.container().has_elements();
  };
  return (!any_is(read_here | written_here) &&
          all_fields([&](const Variable& each) { return each.original == subject().original; })) ||
         (topic == Topic::equation && has_op(expr, Op::size) && !is_of_one_path() &&
          all_fields(is_inner));
}

bool Claim::is_numerology(PointKind point) const {
  const bool has_bits =
      has_node(expr, [](const Node& node) { return is_bitwise(node.op) || is_shift(node.op); });
  const bool divides =
      has_op(expr, Op::remainder) || has_op(expr, Op::divide) || has_op(expr, Op::power_of_two);
  const bool multiplies = has_node(expr, [](const Node& node) {
    return node.op == Op::multiply && !columns_of(node.operands[0]).empty() &&
           !columns_of(node.operands[1]).empty();
  });
  if (!is_in_function(point)) {
    return multiplies && !is_natural;
  }
  const bool has_fields = std::ranges::any_of(variables, [](const Variable* each) {
    return each->path.has_fields() || each->origin == Origin::member;
  });
  const bool is_numeric =
      !is_among(topic, {Topic::value, Topic::frame}) &&
      (expr->op != Op::equal || has_op(expr, Op::add) || has_op(expr, Op::subtract));
  return (has_bits && !all_are(as_bits)) ||
         (divides && topic == Topic::arithmetic &&
          (!all_are(has_op(expr, Op::remainder) && !relates() ? in_steps : as_bits | in_steps) ||
           expr->op == Op::not_equal)) ||
         ((divides || multiplies) && has_fields &&
          (!any_is(in_steps | as_bits) || (multiplies && !is_natural) ||
           (divides && has_op(expr, Op::size) && columns.size() > 2)) &&
          !is_inner(point)) ||
         (is_numeric && has_kind(Kind::enumeration));
}

bool Claim::is_empty(const Point& point, const Roles& roles) const {
  for (const Variable* element : variables) {
    for (const Variable* other :
         is_one_element(*element, point) ? variables : std::vector<const Variable*>()) {
      if (other != element && covers(other->path, element->path) &&
          (other->original == element->original ||
           (other->is_sequence() && !(element->original && has_output && expr->op == Op::equal)))) {
        return true;
      }
    }
  }
  // Enough coefficients fit any few values.
  const bool is_fitted =
      topic == Topic::equation && (columns.size() > 2 || !is_natural || has_op(expr, Op::size)) &&
      std::ranges::any_of(columns, [&](size_t column) { return roles.variety(column) <= 2; }) &&
      std::ranges::any_of(variables,
                          [&](const Variable* each) { return each->path != subject().path; });
  return is_fitted ||
         (topic == Topic::equation && is_conditional && columns.size() > 2 && !is_natural);
}

bool Claim::is_relied_on(const Point& point) const {
  const Variable& subject = this->subject();
  if (subject.is_sequence()) {
    return has_op(expr, Op::size) && subject.parent.empty() && subject.shape != Shape::text &&
           !subject.path.has(Path::Move::chain);
  }
  return std::ranges::any_of(point.variables, [&](const Variable& each) {
    const auto is_its_index = [&](const Path::Step& step) {
      return step.move == Path::Move::subscript && split(step.name, ' ')[0] == subject.path.text();
    };
    const auto is_its_first = [&](const Variable& element) {
      return element.path.text() == each.path.text_at("0");
    };
    return std::ranges::any_of(each.path.steps(), is_its_index) ||
           (each.length == subject.path && std::ranges::any_of(point.variables, is_its_first));
  });
}

} // namespace tacit::inference
