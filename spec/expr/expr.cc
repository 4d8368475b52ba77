#include "spec/expr/expr.h"

#include "base/text.h"
#include "spec/expr/syntax.h"
#include "trace/model/block.h"

#include <algorithm>
#include <bit>
#include <cassert>

namespace tacit::spec {

using namespace base;
using namespace trace;

namespace {

uint64_t hash_of(const Node& node) {
  uint64_t hash =
      mix_hash(mix_hash(1, static_cast<uint64_t>(node.op)), static_cast<uint64_t>(node.integer));
  hash = mix_hash(hash,
                  static_cast<uint64_t>(node.integer >> 64) ^ std::bit_cast<uint64_t>(node.real));
  if (node.op == Op::variable) {
    hash = mix_hash(hash_text(node.path.text(), node.column), node.original ? 1 : 0);
  }
  for (const int64_t element : node.list) {
    hash = mix_hash(hash, static_cast<uint64_t>(element));
  }
  for (const Expr& operand : node.operands) {
    hash = mix_hash(hash, operand->hash);
  }
  return hash;
}

[[maybe_unused]] bool has_valid_operands(const Node& node) {
  const Operator* syntax = entry_for(operators, node.op);
  return std::ranges::count(node.operands, nullptr) == 0 &&
         (syntax == nullptr ||
          node.operands.size() == (syntax->precedence == unary_precedence ? 1U : 2U));
}

void derive_type(Node& node) {
  const auto is_real = [](const Expr& operand) { return operand->type == Type::real; };
  switch (node.op) {
  case Op::slice:
    node.is_sequence = true;
    node.is_unsigned = node.operands[0]->is_unsigned;
    [[fallthrough]];
  case Op::element:
    node.type = node.operands[0]->type;
    break;
  case Op::negate:
  case Op::multiply:
  case Op::divide:
  case Op::add:
  case Op::subtract:
  case Op::sum:
  case Op::min:
  case Op::max:
  case Op::abs:
    node.type = std::ranges::any_of(node.operands, is_real) ? Type::real : Type::integer;
    break;
  default:
    break;
  }
}

/// `x == orig(x)` for `unchanged(x)`, under any premises.
Expr with_equality(const Expr& claim) {
  if (claim->op == Op::implies) {
    return make(Op::implies, {claim->operands[0], with_equality(claim->operands[1])});
  }
  if (claim->op != Op::unchanged) {
    return claim;
  }
  const Expr& value = claim->operands[0];
  if (value->op == Op::equal) { // as it is once it is bound
    return value;
  }
  return make(Op::equal,
              {value, change_variables(value, [](Node& variable) { variable.original = true; })});
}

} // namespace

std::string to_string(Wide value) {
  std::string digits;
  for (Wide rest = value; digits.empty() || rest != 0; rest /= 10) {
    digits += static_cast<char>('0' + std::abs(static_cast<int>(rest % 10)));
  }
  digits += value < 0 ? "-" : "";
  return {digits.rbegin(), digits.rend()};
}

bool are_same(const Expr& a, const Expr& b) {
  if (a == b || a == nullptr || b == nullptr || a->hash != b->hash) {
    return a == b;
  }
  return a->op == b->op && a->integer == b->integer && real_bits(a->real) == real_bits(b->real) &&
         a->list == b->list && a->path == b->path && a->column == b->column &&
         a->original == b->original && std::ranges::equal(a->operands, b->operands, are_same);
}

Expr make(Node node) {
  assert(has_valid_operands(node) && "an operand is null, or the operator takes another number");
  derive_type(node);
  node.hash = hash_of(node);
  return std::make_shared<const Node>(std::move(node));
}

Expr make(Op op, std::vector<Expr> operands) {
  return make({.op = op, .operands = std::move(operands)});
}

Expr integer(Wide value, std::string spelling) {
  return make({.op = Op::integer, .spelling = std::move(spelling), .integer = value});
}

Expr real(double value) {
  return make({.op = Op::real, .real = value, .type = Type::real});
}

Expr list(std::span<const int64_t> elements, bool as_text) {
  return make({.op = Op::list,
               .spelling = as_text ? quote(std::string(elements.begin(), elements.end())) : "",
               .list = {elements.begin(), elements.end()},
               .is_sequence = true});
}

Expr variable_at(const Point& point, size_t column) {
  assert(column < point.variables.size() && "the column is of another point");
  const Variable& variable = point.variables[column];
  const bool is_address = variable.kind == Kind::pointer || variable.kind == Kind::opaque;
  const Type type = is_address                    ? Type::address
                    : variable.kind == Kind::real ? Type::real
                                                  : Type::integer;
  return make({.op = Op::variable,
               .path = variable.path,
               .original = variable.original,
               .type = type,
               .is_sequence = variable.is_sequence(),
               .is_text = variable.shape == Shape::text,
               .is_unsigned = type == Type::integer && !variable.is_signed && variable.bits == 64,
               .column = column});
}

Expr literal(const Variable& like, Wide value) {
  for (const Enumerator& enumerator : like.enumerators) {
    if (enumerator.value == value) {
      return integer(value, enumerator.name);
    }
  }
  if (like.kind == Kind::pointer && value == 0) {
    return integer(0, "NULL");
  }
  if (like.kind == Kind::boolean && (value == 0 || value == 1)) {
    return integer(value, value == 0 ? "false" : "true");
  }
  const bool is_char = like.kind == Kind::character || like.shape == Shape::text;
  if (is_char && ((value >= ' ' && value <= '~') || value == '\n' || value == '\t')) {
    return integer(value, quote(std::string(1, static_cast<char>(value)), '\''));
  }
  return integer(value);
}

Expr negation(const Expr& condition) {
  if (condition->op == Op::logical_not) {
    return condition->operands[0];
  }
  // With a NaN, neither x < y nor x >= y holds.
  const bool may_be_nan = std::ranges::any_of(
      condition->operands, [](const Expr& operand) { return operand->type == Type::real; });
  return is_comparison(condition->op) && !may_be_nan
             ? make(opposite(condition->op), condition->operands)
             : make(Op::logical_not, {condition});
}

Expr premise_of(const Expr& line) {
  return line->op == Op::implies ? line->operands[0] : nullptr;
}

Expr claim_of(const Expr& line) {
  return line->op == Op::implies ? line->operands[1] : line;
}

Expr conjunction(std::span<const Expr> conditions) {
  assert(!conditions.empty() && "an empty conjunction has no expression");
  Expr whole = conditions[0];
  for (const Expr& next : conditions.subspan(1)) {
    whole = make(Op::logical_and, {whole, next});
  }
  return whole;
}

std::vector<Expr> conjuncts(const Expr& condition) {
  if (condition->op != Op::logical_and) {
    return {condition};
  }
  std::vector<Expr> parts = conjuncts(condition->operands[0]);
  std::ranges::copy(conjuncts(condition->operands[1]), std::back_inserter(parts));
  return parts;
}

std::vector<Expr> separate_claims(const Expr& line) {
  std::vector<Expr> claims;
  if (line->op == Op::implies) {
    for (const Expr& claim : separate_claims(line->operands[1])) {
      claims.push_back(make(Op::implies, {line->operands[0], claim}));
    }
  } else if (line->op == Op::unchanged) {
    for (const Expr& each : line->operands) {
      claims.push_back(make(Op::unchanged, {each}));
    }
  } else if (line->op == Op::logical_and) {
    for (const Expr& side : line->operands) {
      std::ranges::copy(separate_claims(side), std::back_inserter(claims));
    }
  } else {
    const bool is_backward =
        is_comparison(line->op) && is_among(line->operands[0]->op, {Op::integer, Op::real});
    claims.push_back(is_backward ? make(mirrored(line->op), {line->operands[1], line->operands[0]})
                                 : line);
  }
  return claims;
}

std::vector<Expr> simple_claims(const Expr& line) {
  std::vector<Expr> claims = separate_claims(line);
  std::ranges::transform(claims, claims.begin(), with_equality);
  return claims;
}

std::vector<Expr> ranged_sequences(const Expr& condition) {
  if (condition->is_sequence) {
    return {condition};
  }
  std::vector<Expr> ranged;
  for (size_t i = 0; i < condition->operands.size(); ++i) {
    if (!expects_sequence(*condition, i) && condition->operands[i]->op != Op::list) {
      std::ranges::copy(ranged_sequences(condition->operands[i]), std::back_inserter(ranged));
    }
  }
  return ranged;
}

bool varies_by_element(const Expr& scalar) {
  return has_op(scalar, Op::position) || !ranged_sequences(scalar).empty();
}

bool has_op(const Expr& expr, Op op) {
  return has_node(expr, [op](const Node& node) { return node.op == op; });
}

bool is_result(const Expr& expr) {
  return expr->op == Op::variable && expr->path.is(result_root);
}

bool is_comparison(Op op) {
  return is_among(
      op, {Op::less, Op::less_equal, Op::greater, Op::greater_equal, Op::equal, Op::not_equal});
}

bool is_connective(Op op) {
  return is_among(op, {Op::logical_and, Op::logical_or, Op::implies});
}

bool is_bitwise(Op op) {
  return is_among(op, {Op::bit_and, Op::bit_xor, Op::bit_or});
}

bool is_shift(Op op) {
  return is_among(op, {Op::shift_left, Op::shift_right});
}

Op opposite(Op op) {
  assert(is_comparison(op) && "only a comparison has an opposite");
  switch (op) {
  case Op::less:
    return Op::greater_equal;
  case Op::less_equal:
    return Op::greater;
  case Op::greater:
    return Op::less_equal;
  case Op::greater_equal:
    return Op::less;
  case Op::equal:
    return Op::not_equal;
  default:
    return Op::equal;
  }
}

Op mirrored(Op op) {
  switch (op) {
  case Op::less:
    return Op::greater;
  case Op::greater:
    return Op::less;
  case Op::less_equal:
    return Op::greater_equal;
  case Op::greater_equal:
    return Op::less_equal;
  default:
    return op;
  }
}

void for_each_variable(const Expr& expr, const std::function<void(const Node&)>& visit) {
  if (expr->op == Op::variable) {
    visit(*expr);
  }
  for (const Expr& operand : expr->operands) {
    for_each_variable(operand, visit);
  }
}

std::vector<size_t> columns_of(const Expr& expr) {
  std::vector<size_t> columns;
  for_each_variable(expr, [&](const Node& variable) { columns.push_back(variable.column); });
  std::ranges::sort(columns);
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
  return columns;
}

Expr change_variables(const Expr& expr, const std::function<void(Node&)>& change) {
  Node node = *expr;
  if (node.op == Op::variable) {
    change(node);
  }
  for (Expr& operand : node.operands) {
    operand = change_variables(operand, change);
  }
  return make(std::move(node));
}

} // namespace tacit::spec
