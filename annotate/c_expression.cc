// A spec's arithmetic is exact and C's is not, so each operation is done in a type that holds its
// result. A pointer that may be null, an index and a divisor each add a guard.
#include "annotate/c_expression.h"

#include "base/text.h"
#include "base/tokens.h"
#include "spec/expr/printer.h"
#include "spec/expr/syntax.h"
#include "spec/logic/evaluator.h"

#include <algorithm>

#include <fmt/format.h>

namespace tacit::annotate {

using namespace base;
using namespace instrumenter;
using namespace spec;
using namespace trace;

namespace {

enum class CType : uint8_t {
  plain,
  unsigned_32,
  signed_64,
  unsigned_64,
  signed_128,
  real,
  pointer
};
constexpr std::array<std::string_view, 7> type_names{"int",
                                                     "unsigned",
                                                     "long long",
                                                     "unsigned long long",
                                                     "__int128",
                                                     "double",
                                                     "const volatile void *"};
constexpr int atom = unary_precedence + 1;

struct Code {
  std::string text;
  CType type = CType::plain;
  unsigned bits = 2; ///< that its values need, with a sign
  int precedence = atom;
  bool is_literal = false;

  [[nodiscard]] std::string at(int least) const {
    return precedence < least ? "(" + text + ")" : text;
  }
  [[nodiscard]] bool is_unsigned() const {
    return type == CType::unsigned_32 || type == CType::unsigned_64;
  }
};

Code typed(std::string text, const Variable& variable) {
  const CType wide = variable.is_signed ? CType::signed_64 : CType::unsigned_64;
  const CType type = variable.kind == Kind::real                  ? CType::real
                     : variable.kind == Kind::pointer             ? CType::pointer
                     : variable.width == 8                        ? wide
                     : variable.width == 4 && !variable.is_signed ? CType::unsigned_32
                                                                  : CType::plain;
  const int precedence = text.starts_with('*') ? unary_precedence : atom;
  return {std::move(text), type, variable.bits + (variable.is_signed ? 0U : 1U), precedence};
}

Code cast(const Code& code, CType type) {
  return {
      fmt::format("({}){}", type_names.at(static_cast<size_t>(type)), code.at(unary_precedence)),
      type, code.bits, unary_precedence};
}

Code joined(const Code& a, Op op, const Code& b, CType type = CType::plain, unsigned bits = 2) {
  const Operator& entry = *entry_for(operators, op);
  // Compilers warn of mixed operators whose order surprises.
  const auto operand = [&](const Code& each, int least) {
    const bool surprises =
        (op >= Op::bit_and && op <= Op::bit_or) || op == Op::shift_left || op == Op::shift_right ||
        (op == Op::logical_or && each.precedence == entry.precedence + 1) ||
        (is_comparison(op) && (each.precedence <= entry_for(operators, Op::less)->precedence ||
                               each.text.starts_with('!')));
    return each.at(surprises ? atom : least);
  };
  return {fmt::format("{} {} {}", operand(a, entry.precedence), entry.text,
                      operand(b, entry.precedence + 1)),
          type, bits, entry.precedence};
}

/// Makes C's usual conversions give a signed type that holds so many bits.
CType widen(Code& a, Code& b, unsigned bits) {
  if (bits > 128) {
    throw Unsayable("its arithmetic needs more than 128 bits");
  }
  const CType widest = std::max(a.type, b.type);
  const CType type = bits > 64 || widest >= CType::unsigned_64 ? CType::signed_128
                     : bits > 32 || widest != CType::plain     ? CType::signed_64
                                                               : CType::plain;
  if (a.type != type && b.type != type) {
    (a.is_literal ? b : a) = cast(a.is_literal ? b : a, type);
  }
  return type;
}

Code compared(Code a, Op op, Code b) {
  if (std::max(a.type, b.type) == CType::real && op == Op::not_equal) {
    return joined(joined(a, Op::less, b), Op::logical_or, joined(a, Op::greater, b));
  }
  const Code& other = a.is_unsigned() ? b : a;
  if (a.is_unsigned() != b.is_unsigned() && other.type < CType::signed_128 &&
      !(other.is_literal && !other.text.starts_with('-'))) {
    widen(a, b, std::max(a.bits, b.bits));
  }
  return joined(a, op, b);
}

Code negated(const Code& code) {
  return {"!" + code.at(atom), CType::plain, 2, unary_precedence};
}

class Writer {
public:
  Writer(const Point& point, const FunctionText& function, const std::set<std::string>& non_null,
         Snapshots& snapshots)
      : point_(point), function_(function), non_null_(non_null), snapshots_(snapshots) {}

  Condition condition(const Expr& expr) {
    Code code = write(expr);
    for (auto guard = guards_.rbegin(); guard != guards_.rend(); ++guard) {
      const auto operand = [](const Code& each) {
        return each.precedence == or_precedence() ? each.text : each.at(or_precedence() + 2);
      };
      code = {operand(*guard) + " || " + operand(code), CType::plain, 2, or_precedence()};
    }
    return {code.text, used_};
  }

private:
  static int or_precedence() { return entry_for(operators, Op::logical_or)->precedence; }

  /// The claim says nothing where this is true.
  void unless(const Code& guard) {
    if (std::ranges::count(guards_, guard.text, &Code::text) == 0) {
      guards_.push_back(guard);
    }
  }

  Code snapshot(Code value, const std::string& name, const std::vector<std::string>& pointers) {
    std::string identifier = "tacit_old";
    for (const std::string& token : tokens_of(name)) {
      identifier += std::isalnum(static_cast<unsigned char>(token[0])) != 0 || token[0] == '_'
                        ? "_" + token
                        : "";
    }
    const std::string zero =
        function_.is_cplusplus ? fmt::format("decltype(+{})()", value.at(unary_precedence)) : "0";
    const std::string read =
        pointers.empty() ? value.text
                         : fmt::format("{} ? {} : {}", join(pointers, " && "), value.text, zero);
    while (std::ranges::any_of(snapshots_, [&](const auto& each) {
      return each.second.first == identifier && each.first != read;
    })) {
      identifier += "_again";
    }
    const std::string_view type =
        function_.is_cplusplus ? "auto" : type_names.at(static_cast<size_t>(value.type));
    snapshots_[read] = {identifier, std::string(type)};
    used_.insert(read);
    return {identifier, value.type, value.bits};
  }

  /// The variable's name as the code at this point must spell it.
  std::string path_of(const Variable& variable) {
    std::string path = variable.name;
    const auto [root, at] = root_of(path);
    const bool is_at_exit =
        point_.kind == PointKind::exit && !variable.original && !variable.by_value;
    if (variable.origin == Origin::result) {
      return path.replace(at, root.size(), "tacit_result");
    }
    if (is_at_exit && (function_.locals.contains(root) || (variable.origin == Origin::parameter &&
                                                           function_.changed.contains(root)))) {
      throw Unsayable(fmt::format("the function changes or hides {}", root));
    }
    return path;
  }

  Code variable(size_t column, const std::function<Code(const std::string&)>& read) {
    const Variable& named = point_.variables[column];
    const std::string root = root_of(named.name).first;
    const bool is_old =
        point_.kind == PointKind::exit &&
        (named.original ||
         (named.by_value && (function_.changed.contains(root) || function_.locals.contains(root))));
    std::vector<std::string> pointers;
    for (const size_t pointer : pointers_to(point_, column)) {
      const Variable& parent = point_.variables[pointer];
      // A snapshot is taken with NDEBUG too, where nothing has been asserted.
      pointers.push_back(parent.name);
      if (!non_null_.contains(parent.name) ||
          (point_.kind == PointKind::exit && !parent.original && !parent.by_value)) {
        unless(negated(scalar(pointer)));
      }
    }
    const Code value = read(path_of(named));
    return is_old ? snapshot(value, value.text, pointers) : value;
  }

  Code scalar(size_t column) {
    if (point_.variables[column].is_sequence()) {
      throw Unsayable("it is about a whole sequence");
    }
    return variable(column,
                    [&](const std::string& path) { return typed(path, point_.variables[column]); });
  }

  Code size_of(const Expr& sequence) {
    const Variable& whole = point_.variables[sequence->column];
    if (sequence->op == Op::variable && whole.fixed_size >= 0) {
      return write(integer(whole.fixed_size));
    }
    if (const std::optional<size_t> length = point_.find(whole.length, whole.original);
        sequence->op == Op::variable && length && !whole.length.ends_with(']') &&
        !sequence->is_text) {
      const Code size = scalar(*length);
      if (!size.is_unsigned()) {
        unless(compared(size, Op::less, write(integer(0))));
      }
      return size;
    }
    if (sequence->op != Op::variable || !function_.is_cplusplus ||
        whole.name.find("[->") != std::string::npos) {
      throw Unsayable("the code has no expression for that size");
    }
    return variable(sequence->column, [](const std::string& path) {
      const std::string owner = path.substr(0, path.find("[]"));
      return Code{(owner.starts_with('*') ? "(" + owner + ")" : owner) + ".size()",
                  CType::unsigned_64, abi::address_bits};
    });
  }

  Code element(const Expr& expr) {
    const Expr& sequence = expr->operands[0];
    if (sequence->original || sequence->is_text) {
      throw Unsayable(sequence->original ? "it would need a copy of a sequence"
                                         : "it is about the contents of a string");
    }
    const Code index = write(expr->operands[1]);
    const Code size = size_of(sequence);
    if (!index.is_unsigned() && !index.is_literal) {
      unless(compared(index, Op::less, write(integer(0))));
    }
    unless(compared(index, Op::greater_equal, size));
    return variable(sequence->column, [&](const std::string& path) {
      return typed(subscripted(path, index.text), point_.variables[sequence->column]);
    });
  }

  static Code literal(const Expr& expr) {
    const Wide value = expr->integer;
    if (value <= INT64_MIN || value > UINT64_MAX) {
      throw Unsayable("C has no such constant");
    }
    const auto bits =
        static_cast<unsigned>(std::bit_width(static_cast<uint64_t>(value < 0 ? -value : value))) +
        1;
    const std::string text = is_one_of(expr->name, "true false") ? to_string(value) : print(expr);
    return {text + (bits > 64 ? "ULL" : ""),
            expr->name == "NULL" ? CType::pointer
            : bits > 64          ? CType::unsigned_64
            : bits > 32          ? CType::signed_64
                                 : CType::plain,
            bits, value < 0 ? unary_precedence : atom, true};
  }

  Code arithmetic(Op op, Code a, Code b) {
    if (std::max(a.type, b.type) == CType::real) {
      return joined(cast(a, CType::real), op, b, CType::real);
    }
    if (op == Op::shift_left || op == Op::shift_right) {
      throw Unsayable("a shift in C is not exact");
    }
    if ((op == Op::divide || op == Op::remainder) && !(b.is_literal && b.text != "0")) {
      unless(negated(b));
    }
    const unsigned bits =
        op == Op::multiply
            ? a.bits + b.bits
            : std::max(a.bits, b.bits) +
                  (op <= Op::subtract && !(op <= Op::remainder && b.is_literal && b.text != "-1")
                       ? 1
                       : 0);
    const CType type = widen(a, b, bits);
    return joined(a, op, b, type, bits);
  }

  static Code chosen(const Code& test, Code a, Code b) {
    const unsigned bits = std::max(a.bits, b.bits);
    const CType type = std::max(a.type, b.type) == CType::real ? CType::real : widen(a, b, bits);
    return {fmt::format("({} ? {} : {})", test.text, a.text, b.text), type, bits};
  }

  Code membership(const Expr& expr) {
    if (expr->operands[1]->op != Op::set) {
      throw Unsayable("it is about a whole sequence");
    }
    std::optional<Code> any;
    for (const Expr& each : expr->operands[1]->operands) {
      const Code test = write(make(Op::equal, {expr->operands[0], each}));
      any = any ? joined(*any, Op::logical_or, test) : test;
    }
    return *any;
  }

  Code unary(const Expr& expr) {
    const Expr& operand = expr->operands[0];
    switch (expr->op) {
    case Op::logical_not:
      return negated(write(operand));
    case Op::negate:
    case Op::bit_not:
      return write(make(Op::subtract, {integer(expr->op == Op::negate ? 0 : -1), operand}));
    case Op::abs:
      return write(make(Op::max, {operand, make(Op::negate, {operand})}));
    case Op::finite:
      return write(make(Op::equal, {make(Op::multiply, {operand, real(0)}), real(0)}));
    case Op::power_of_two:
      return write(make(
          Op::logical_and,
          {make(Op::greater, {operand, integer(0)}),
           make(Op::equal, {make(Op::bit_and, {operand, make(Op::subtract, {operand, integer(1)})}),
                            integer(0)})}));
    default:
      throw Unsayable(expr->op == Op::unchanged ? "it is under a negation"
                                                : "it is about a whole sequence");
    }
  }

  Code binary(const Expr& expr) {
    const Op op = expr->op;
    if (op == Op::approx || expects_sequence(*expr, 0)) {
      throw Unsayable(op == Op::approx ? "C has no approximate equality"
                                       : "it is about a whole sequence");
    }
    if (op == Op::implies) {
      // The premise's guards come before it, and the claim's after.
      const Code premise = write(negation(expr->operands[0]));
      unless(premise);
      return write(expr->operands[1]);
    }
    const Code a = write(expr->operands[0]);
    const Code b = write(expr->operands[1]);
    if (op == Op::min || op == Op::max) {
      return chosen(compared(a, op == Op::min ? Op::less : Op::greater, b), a, b);
    }
    const bool may_stay_nan = op == Op::equal && b.type == CType::real &&
                              expr->operands[1]->original &&
                              expr->operands[0]->name == expr->operands[1]->name;
    return may_stay_nan ? joined(compared(a, op, b), Op::logical_or, joined(b, Op::not_equal, b))
           : is_comparison(op)     ? compared(a, op, b)
           : op >= Op::logical_and ? joined(a, op, b)
                                   : arithmetic(op, a, b);
  }

  Code write(const Expr& expr) {
    switch (expr->op) {
    case Op::integer:
      return literal(expr);
    case Op::real:
      return {print(expr), CType::real, 0, unary_precedence, true};
    case Op::list:
      throw Unsayable("it is about a whole sequence");
    case Op::at:
      throw Unsayable("it is about one return statement");
    case Op::variable:
      return scalar(expr->column);
    case Op::size:
      return size_of(expr->operands[0]);
    case Op::element:
      return element(expr);
    case Op::member:
      return membership(expr);
    default:
      return expr->operands.size() == 1 ? unary(expr) : binary(expr);
    }
  }

  const Point& point_;
  const FunctionText& function_;
  const std::set<std::string>& non_null_;
  Snapshots& snapshots_;
  std::vector<Code> guards_;
  std::set<std::string> used_;
};

/// An implication within another operation, as `!a || b`.
Expr without_inner_implications(const Expr& expr, bool is_outermost) {
  Node node = *expr;
  for (size_t i = 0; i < node.operands.size(); ++i) {
    node.operands[i] = without_inner_implications(node.operands[i],
                                                  is_outermost && node.op == Op::implies && i == 1);
  }
  return node.op == Op::implies && !is_outermost
             ? make(Op::logical_or, {negation(node.operands[0]), node.operands[1]})
             : make(node);
}

} // namespace

Condition write_condition(const Claim& claim, const FunctionText& function,
                          const std::set<std::string>& non_null, Snapshots& snapshots) {
  return Writer(*claim.point, function, non_null, snapshots)
      .condition(without_inner_implications(claim.expr, true));
}

} // namespace tacit::annotate
