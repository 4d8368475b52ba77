// How each operator and named form is written. The parser and the printer share this table.
#pragma once

#include "spec/expr/expr.h"

#include <array>

namespace tacit::spec {

struct Operator {
  Op op;
  std::string_view text;
  int precedence; ///< as in C; higher binds tighter
};

inline constexpr int unary_precedence = 12;

inline constexpr std::array<Operator, 23> operators{{
    {Op::implies, "==>", 1},
    {Op::logical_or, "||", 2},
    {Op::logical_and, "&&", 3},
    {Op::equal, "==", 7},
    {Op::not_equal, "!=", 7},
    {Op::shift_left, "<<", 9},
    {Op::shift_right, ">>", 9},
    {Op::less_equal, "<=", 8},
    {Op::greater_equal, ">=", 8},
    {Op::less, "<", 8},
    {Op::greater, ">", 8},
    {Op::member, "in", 8},
    {Op::bit_or, "|", 4},
    {Op::bit_xor, "^", 5},
    {Op::bit_and, "&", 6},
    {Op::add, "+", 10},
    {Op::subtract, "-", 10},
    {Op::multiply, "*", 11},
    {Op::divide, "/", 11},
    {Op::remainder, "%", 11},
    {Op::negate, "-", unary_precedence},
    {Op::logical_not, "!", unary_precedence},
    {Op::bit_not, "~", unary_precedence},
}};

struct NamedForm {
  Op op;
  std::string_view name;
  size_t least_operands;
  size_t most_operands;
  bool takes_sequences; ///< min and max do if they have one operand
};

inline constexpr std::array<NamedForm, 21> named_forms{{
    {Op::size, "size", 1, 1, true},
    {Op::sum, "sum", 1, 1, true},
    {Op::min, "min", 1, 2, true},
    {Op::max, "max", 1, 2, true},
    {Op::abs, "abs", 1, 1, false},
    {Op::all, "all", 1, 1, false},
    {Op::sorted, "sorted", 1, 1, true},
    {Op::descending, "descending", 1, 1, true},
    {Op::distinct, "distinct", 1, 1, true},
    {Op::printable, "printable", 1, 1, true},
    {Op::reversed, "reversed", 2, 2, true},
    {Op::prefix, "prefix", 2, 2, true},
    {Op::subsequence, "subsequence", 2, 2, true},
    {Op::subset, "subset", 2, 2, true},
    {Op::permutation, "permutation", 2, 2, true},
    {Op::power_of_two, "power_of_two", 1, 1, false},
    {Op::finite, "finite", 1, 1, false},
    {Op::approx, "approx", 2, 3, false},
    {Op::unchanged, "unchanged", 1, SIZE_MAX, false},
    {Op::modifies, "modifies", 0, SIZE_MAX, false},
    {Op::at, "at", 1, 1, false},
}};

/// The table's entry for `op`, or null.
template <typename Entry, size_t Size>
const Entry* entry_for(const std::array<Entry, Size>& table, Op op) {
  for (const Entry& entry : table) {
    if (entry.op == op) {
      return &entry;
    }
  }
  return nullptr;
}

/// Whether the operand at `index` can only be a sequence, so that `a` there means `a[]`.
inline bool expects_sequence(const Node& node, size_t index) {
  const auto is_list = [](const Expr& expr) {
    return expr->op == Op::list || (expr->op == Op::set && expr->operands[0]->op == Op::list);
  };
  if (const NamedForm* form = entry_for(named_forms, node.op)) {
    return form->takes_sequences && node.operands.size() == form->least_operands;
  }
  if (node.op == Op::member && index == 1) {
    return node.operands[1]->op != Op::set;
  }
  if (node.op == Op::member || is_comparison(node.op)) {
    return is_list(node.operands[1 - index]);
  }
  return (node.op == Op::element || node.op == Op::slice) && index == 0;
}

} // namespace tacit::spec
