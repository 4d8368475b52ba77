#include "spec/expr/expr.h"

#include "base/text.h"
#include "spec/expr/syntax.h"

#include <algorithm>
#include <bit>

namespace tacit::spec {

using namespace base;
using namespace trace;

namespace {

uint64_t hash_of(const Node& node) {
  uint64_t hash = mix_hash(static_cast<uint64_t>(node.op), static_cast<uint64_t>(node.integer));
  hash = mix_hash(hash,
                  static_cast<uint64_t>(node.integer >> 64) ^ std::bit_cast<uint64_t>(node.real));
  if (node.op == Op::variable) {
    hash = mix_hash(hash_text(node.name, node.column), node.original ? 1 : 0);
  }
  for (const int64_t element : node.list) {
    hash = mix_hash(hash, static_cast<uint64_t>(element));
  }
  for (const Expr& operand : node.operands) {
    hash = mix_hash(hash, operand->hash);
  }
  return hash;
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

} // namespace

std::string to_string(Wide value) {
  std::string digits;
  for (Wide rest = value; digits.empty() || rest != 0; rest /= 10) {
    digits += static_cast<char>('0' + std::abs(static_cast<int>(rest % 10)));
  }
  digits += value < 0 ? "-" : "";
  return {digits.rbegin(), digits.rend()};
}

Expr make(Node node) {
  derive_type(node);
  node.hash = hash_of(node);
  return std::make_shared<const Node>(std::move(node));
}

Expr make(Op op, std::vector<Expr> operands) {
  return make({.op = op, .operands = std::move(operands)});
}

Expr integer(Wide value, std::string spelling) {
  return make({.op = Op::integer, .name = std::move(spelling), .integer = value});
}

Expr real(double value) {
  return make({.op = Op::real, .real = value, .type = Type::real});
}

Expr list(std::span<const int64_t> elements, bool as_text) {
  return make({.op = Op::list,
               .name = as_text ? quote(std::string(elements.begin(), elements.end())) : "",
               .list = {elements.begin(), elements.end()},
               .is_sequence = true});
}

Expr variable_at(const Point& point, size_t column) {
  const Variable& variable = point.variables[column];
  const bool is_address = variable.kind == Kind::pointer || variable.kind == Kind::opaque;
  const Type type = is_address                    ? Type::address
                    : variable.kind == Kind::real ? Type::real
                                                  : Type::integer;
  return make({.op = Op::variable,
               .name = variable.name,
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
  constexpr std::array<std::pair<Op, Op>, 3> opposites{
      {{Op::equal, Op::not_equal}, {Op::less, Op::greater_equal}, {Op::greater, Op::less_equal}}};
  for (const auto& [one, other] : opposites) {
    if (!may_be_nan && (condition->op == one || condition->op == other)) {
      return make(condition->op == one ? other : one, condition->operands);
    }
  }
  return make(Op::logical_not, {condition});
}

Expr conjunction(std::span<const Expr> conditions) {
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

std::vector<Expr> simple_claims(const Expr& line) {
  std::vector<Expr> claims;
  if (line->op == Op::implies) {
    for (const Expr& claim : simple_claims(line->operands[1])) {
      claims.push_back(make(Op::implies, {line->operands[0], claim}));
    }
  } else if (line->op == Op::unchanged) {
    for (const Expr& each : line->operands) {
      const Expr before = change_variables(each, [](Node& variable) { variable.original = true; });
      claims.push_back(each->op == Op::equal ? each : make(Op::equal, {each, before}));
    }
  } else if (line->op == Op::logical_and) {
    for (const Expr& side : line->operands) {
      std::ranges::copy(simple_claims(side), std::back_inserter(claims));
    }
  } else {
    const bool is_backward = is_comparison(line->op) && line->operands[0]->op <= Op::real;
    claims.push_back(is_backward ? make(mirrored(line->op), {line->operands[1], line->operands[0]})
                                 : line);
  }
  return claims;
}

std::vector<const Node*> ranged_sequences(const Node& condition) {
  if (condition.is_sequence) {
    return {&condition};
  }
  std::vector<const Node*> ranged;
  for (size_t i = 0; i < condition.operands.size(); ++i) {
    if (!expects_sequence(condition, i) && condition.operands[i]->op != Op::list) {
      std::ranges::copy(ranged_sequences(*condition.operands[i]), std::back_inserter(ranged));
    }
  }
  return ranged;
}

Expr comparing_bits(const Expr& pair) {
  return pair->operands[0]->op != Op::variable ? pair : change_variables(pair, [](Node& variable) {
    variable.type = Type::integer;
    variable.is_unsigned = false;
  });
}

bool is_comparison(Op op) {
  return op >= Op::less && op <= Op::not_equal && op != Op::member;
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
