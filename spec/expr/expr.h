// An invariant is an expression. This one tree type covers every kind of invariant.
#pragma once

#include "trace/model/point.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace tacit::spec {

/// Holds every signed and unsigned 64-bit value, and their sums and differences.
using Wide = __int128;

std::string to_string(Wide value);

// clang-format off
enum class Op : uint8_t {
  integer, real, list, variable,
  position, ///< `index`, inside all()
  set,      ///< `{1, 2}`, after `in`
  element, slice,
  negate, logical_not, bit_not,
  multiply, divide, remainder, add, subtract, shift_left, shift_right,
  less, less_equal, greater, greater_equal, member, equal, not_equal,
  bit_and, bit_xor, bit_or, logical_and, logical_or, implies,
  size, sum, min, max, abs, all, sorted, descending, distinct, printable,
  reversed, prefix, subsequence, subset, permutation,
  power_of_two, finite, approx, unchanged,
  modifies, ///< binding turns it into `unchanged` of all the other variables
  at,
  calls, ///< see call_forms.h
};
// clang-format on

/// A truth value is an integer. An address is only ever null, or equal to another.
enum class Type : uint8_t { integer, real, address };

struct Node;
using Expr = std::shared_ptr<const Node>;

/// The `spelling` of a variable that is written in backquotes, and so is never taken for a constant
/// or a keyword of the same name.
inline constexpr std::string_view exact_name = "`";

struct Node {
  Op op = Op::integer;
  std::vector<Expr> operands;
  trace::Path path; ///< of a variable
  /// How it is written, where that is a choice: `NULL`, `'a'`, `"text"`, or a call form's name.
  std::string spelling;
  bool original = false;
  Wide integer = 0;
  double real = 0;
  std::vector<int64_t> list;
  size_t offset = 0; ///< in the text that it was parsed from

  // These are known once the expression is bound to a point.
  Type type = Type::integer; ///< of its value, or of its elements
  bool is_sequence = false;
  bool is_text = false;     ///< as in C, reading just past its end gives 0
  bool is_unsigned = false; ///< it has 64 bits, and the top one is not a sign
  size_t column = 0;

  uint64_t hash = 0; ///< for tables; unequal expressions may share it
};

/// Whether they are structurally equal, ignoring how their constants are spelled.
bool are_same(const Expr& a, const Expr& b);

struct ByStructure {
  size_t operator()(const Expr& expr) const { return expr->hash; }
  bool operator()(const Expr& a, const Expr& b) const { return are_same(a, b); }
};
using ExprSet = std::unordered_set<Expr, ByStructure, ByStructure>;
template <typename T>
using ExprMap = std::unordered_map<Expr, T, ByStructure, ByStructure>;

/// Builds an expression from a node, and derives its type and hash from its operands.
Expr make(Node node);
Expr make(Op op, std::vector<Expr> operands);
Expr integer(Wide value, std::string spelling = "");
Expr real(double value);
Expr list(std::span<const int64_t> elements, bool as_text);
Expr variable_at(const trace::Point& point, size_t column);
/// A value as the variable's type spells it: an enumerator, a character, `NULL` or `true`.
Expr literal(const trace::Variable& like, Wide value);

Expr negation(const Expr& condition);
/// The left side of an implication, or null for any other line.
Expr premise_of(const Expr& line);
/// The right side of an implication, or the whole of any other line.
Expr claim_of(const Expr& line);
/// Joins the conditions with `&&`. There must be at least one.
Expr conjunction(std::span<const Expr> conditions);
/// Splits a condition at its `&&`s.
std::vector<Expr> conjuncts(const Expr& condition);
/// Splits a combined line into its conjuncts, each under the line's premise, with one `unchanged`
/// for each value. A comparison gets its constant on the right.
std::vector<Expr> separate_claims(const Expr& line);
/// Like `separate_claims`, but writes `unchanged(x)` as `x == orig(x)`.
std::vector<Expr> simple_claims(const Expr& line);

/// The sequences that all() ranges over, given the condition inside it.
std::vector<Expr> ranged_sequences(const Expr& condition);

/// Whether a scalar inside all() has a different value for each element.
bool varies_by_element(const Expr& scalar);
/// Whether the expression or any part of it passes the test.
template <typename Test>
bool has_node(const Expr& expr, const Test& test) {
  return test(*expr) || std::ranges::any_of(expr->operands,
                                            [&](const Expr& each) { return has_node(each, test); });
}
/// Whether the expression or any part of it has that operator.
bool has_op(const Expr& expr, Op op);
/// Whether it is the function's result itself.
bool is_result(const Expr& expr);

bool is_comparison(Op op);
/// `&&`, `||` or `==>`.
bool is_connective(Op op);
/// `&`, `^` or `|`.
bool is_bitwise(Op op);
bool is_shift(Op op);
/// Of integers, `!(a op b)` is `a opposite(op) b`.
Op opposite(Op op);
/// `a op b` is `b mirrored(op) a`.
Op mirrored(Op op);

void for_each_variable(const Expr& expr, const std::function<void(const Node&)>& visit);
/// The columns of the expression's variables, sorted and without repeats.
std::vector<size_t> columns_of(const Expr& expr);
Expr change_variables(const Expr& expr, const std::function<void(Node&)>& change);

} // namespace tacit::spec
