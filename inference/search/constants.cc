// The samples can suggest any number, and a large program contains nearly every small one
// somewhere. So the looser a line is, the more closely the code must tie its constant to it. A
// coefficient may be any literal, a value must be one that the function names, and a limit must be
// one that it tests or stores.
#include "inference/search/constants.h"

#include "spec/expr/binder.h"

#include <algorithm>
#include <cctype>
#include <cmath>

namespace tacit::inference {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

bool is_among_constants(Wide value, std::span<const int64_t> constants, Wide slack = 0) {
  return std::ranges::any_of(constants, [&](int64_t constant) {
    return value >= constant - slack && value <= constant + slack;
  });
}

/// `NULL`, `true` and enumerators are named by their types, and 0 and 1 come up everywhere.
bool needs_no_reason(const Node& integer) {
  const bool is_named = !integer.spelling.empty() &&
                        (std::isalpha(static_cast<unsigned char>(integer.spelling[0])) != 0 ||
                         integer.spelling[0] == '_');
  return is_named || (integer.integer >= -1 && integer.integer <= 1);
}

template <typename Test>
bool has_integer_that_fails(const Expr& expr, const Test& has_reason) {
  return has_node(expr, [&](const Node& node) {
    return node.op == Op::integer && !needs_no_reason(node) && !has_reason(node.integer);
  });
}

bool has_value_unknown_to(const Point& point, const Expr& expr) {
  const auto is_named = [&](Wide value) {
    return is_among_constants(value, point.constants) ||
           is_among_constants(value, point.footprint.results);
  };
  return has_integer_that_fails(expr, is_named) || has_node(expr, [&](const Node& node) {
           return (node.op == Op::list && !std::ranges::all_of(node.list, is_named)) ||
                  (node.op == Op::real && node.real != 0 && std::abs(node.real) != 1);
         });
}

bool has_threshold_unknown_to(const Point& point, const Expr& premise) {
  return has_integer_that_fails(premise, [&](Wide value) {
    return is_among_constants(value, point.constants, 1) ||
           is_among_constants(value, point.footprint.results);
  });
}

/// A helper may store the constant that it is handed, such as the kind of a token.
bool is_stored_on_one_path(const LineFacts& line) {
  const Expr& value = line.claim->operands.back();
  return line.claim->op == Op::equal && value->op == Op::integer && line.has_output &&
         !line.any_is(read) &&
         is_among(line.candidate.source, {PremiseSource::site, PremiseSource::branch}) &&
         line.program_facts.literals.has_integer(static_cast<int64_t>(value->integer));
}

bool is_unfounded_limit(const LineFacts& line) {
  const bool is_stored = line.is_of_one_value() && line.has_output && line.all_are(written_here);
  return has_integer_that_fails(line.claim, [&](Wide value) {
    return is_tested_against(line, integer(value)) ||
           (is_stored && is_among_constants(value, line.point.footprint.results));
  });
}

} // namespace

bool is_tested_against(const LineFacts& line, const Expr& constant) {
  const auto is_subject = [&](const Node& node) {
    return node.op == Op::variable && node.path == line.subject().path;
  };
  const auto is_near = [&](const Node& node) {
    return node.op == Op::integer && node.integer >= constant->integer - 1 &&
           node.integer <= constant->integer + 1;
  };
  const auto compares_them = [&](const Node& node) {
    return is_comparison(node.op) && has_node(node.operands[0], is_subject) &&
           is_near(*node.operands[1]);
  };
  return constant->op == Op::integer &&
         std::ranges::any_of(line.roles.conditions(),
                             [&](const Expr& each) { return has_node(each, compares_them); });
}

bool has_constant_without_reason(const LineFacts& line) {
  if (line.candidate.source == PremiseSource::data &&
      has_threshold_unknown_to(line.point, line.candidate.premise)) {
    return true;
  }
  const auto is_a_literal = [&](Wide value) {
    const Literals& literals = line.program_facts.literals;
    const auto bits = static_cast<int64_t>(value);
    return value == 2 || std::has_single_bit(static_cast<uint64_t>(bits)) ||
           literals.has_integer(bits) || literals.has_integer(-bits);
  };
  switch (line.topic) {
  case Topic::value:
    return has_value_unknown_to(line.point, line.claim) && !is_stored_on_one_path(line);
  case Topic::bound:
    return is_unfounded_limit(line) || has_node(line.claim, [](const Node& node) {
             return node.op == Op::real && node.real != 0 && std::abs(node.real) != 1;
           });
  default:
    return has_op(line.claim, Op::list) ? has_value_unknown_to(line.point, line.claim)
                                        : has_integer_that_fails(line.claim, is_a_literal);
  }
}

} // namespace tacit::inference
