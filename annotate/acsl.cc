// ACSL's integers are exact, as a spec's are. What a spec leaves unevaluated becomes a hypothesis.
#include "annotate/claim.h"
#include "base/text.h"
#include "base/tokens.h"
#include "spec/expr/printer.h"
#include "spec/expr/syntax.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace tacit::annotate {

using namespace base;
using namespace instrumenter;
using namespace spec;
using namespace trace;

namespace {

class AcslWriter {
public:
  AcslWriter(const Point& point, const FunctionText& function,
             const std::set<std::string>& non_null)
      : point_(point), function_(function), non_null_(non_null) {}

  std::string clause(const Expr& claim) {
    std::string text = predicate(claim, /*is_outermost=*/true);
    guards_.push_back(std::move(text));
    return join(guards_, " ==> ");
  }

private:
  void given(const std::string& guard) {
    if (std::ranges::count(guards_, guard) == 0) {
      guards_.push_back(guard);
    }
  }

  /// Of a variable, or of one of its elements.
  std::string path(size_t column, const std::string& index = "") {
    const Variable& variable = point_.variables[column];
    std::string text = variable.name;
    const auto [root, at] = root_of(text);
    if (variable.is_sequence() == index.empty() || variable.shape == Shape::text) {
      throw Unsayable(variable.shape == Shape::text ? "it is about a string"
                                                    : "it is about a whole sequence");
    }
    const bool has_keyword = std::ranges::any_of(tokens_of(text), [](const std::string& each) {
      return is_one_of(each, "real integer boolean");
    });
    if (has_keyword || text.find("::") != std::string::npos || text.starts_with("distance(") ||
        (variable.origin == Origin::global && function_.later_globals.contains(root))) {
      throw Unsayable(fmt::format("a contract cannot name {}", text));
    }
    for (const size_t pointer : pointers_to(point_, column)) {
      const Variable& parent = point_.variables[pointer];
      if (!non_null_.contains(parent.name) ||
          (point_.kind == PointKind::exit && !parent.original && !parent.by_value)) {
        given(path(pointer) + " != \\null");
      }
    }
    text = variable.origin == Origin::result ? text.replace(at, root.size(), "\\result") : text;
    if (!index.empty() && variable.original && index.find_first_of("\\>.[*") != std::string::npos) {
      throw Unsayable("its subscript is of another moment than its array");
    }
    text = index.empty() ? text : subscripted(text, index);
    return variable.original       ? "\\old(" + text + ")"
           : text.starts_with('*') ? "(" + text + ")"
                                   : text;
  }

  std::string size_of(const Expr& sequence) {
    const Variable& whole = point_.variables[sequence->column];
    const std::optional<size_t> length = point_.find(whole.length, whole.original);
    if (sequence->op != Op::variable || sequence->is_text || (whole.fixed_size < 0 && !length)) {
      throw Unsayable("the code has no expression for that size");
    }
    return whole.fixed_size >= 0 ? std::to_string(whole.fixed_size) : path(*length);
  }

  std::string for_all(const Node& first, const std::string& range,
                      const std::function<std::string()>& claim) {
    const std::string size = size_of(make(first));
    const auto outer = static_cast<ptrdiff_t>(guards_.size());
    guards_.push_back(fmt::format("{} < {}", range, size));
    std::string text = claim();
    guards_.push_back(std::move(text));
    text = join({guards_.begin() + outer, guards_.end()}, " ==> ");
    guards_.erase(guards_.begin() + outer, guards_.end());
    return fmt::format("(\\forall integer {}; {})",
                       range.find("k_") != std::string::npos ? "i_, k_" : "i_", text);
  }

  std::string over_sequences(const Expr& expr) {
    const Expr& a = expr->operands[0];
    if (expr->op == Op::all || is_comparison(expr->op)) {
      const Expr& test = expr->op == Op::all ? a : expr;
      const std::vector<const Node*> ranged = ranged_sequences(*test);
      if ((expr->op != Op::all && (expr->op != Op::equal || ranged.size() != 2)) || is_inside_) {
        throw Unsayable("ACSL has no such comparison of sequences");
      }
      is_inside_ = true;
      std::string text = for_all(*ranged[0], "0 <= i_", [&] { return predicate(test, true); });
      is_inside_ = false;
      for (const Node* other : std::span(ranged).subspan(1)) {
        const std::string size = size_of(make(*other));
        text = size == size_of(make(*ranged[0]))
                   ? text
                   : fmt::format("({} == {} && {})", size_of(make(*ranged[0])), size, text);
      }
      return text;
    }
    if (expr->op < Op::sorted || expr->op > Op::distinct) {
      throw Unsayable("ACSL has no such form");
    }
    return for_all(*a, "0 <= i_ < k_", [&] {
      const std::string first = path(a->column, "i_");
      return fmt::format("{} {} {}", first,
                         expr->op == Op::sorted     ? "<="
                         : expr->op == Op::distinct ? "!="
                                                    : ">=",
                         path(a->column, "k_"));
    });
  }

  std::string membership(const Expr& expr) {
    const Expr& within = expr->operands[1];
    if (within->op != Op::set) {
      const std::string size = size_of(within);
      const std::string value = term(expr->operands[0]);
      return fmt::format("(\\exists integer j_; 0 <= j_ < {} && {} == {})", size,
                         path(within->column, "j_"), value);
    }
    std::vector<std::string> cases;
    for (const Expr& each : within->operands) {
      cases.push_back(predicate(make(Op::equal, {expr->operands[0], each}), true));
    }
    return "(" + join(cases, " || ") + ")";
  }

  std::string predicate(const Expr& expr, bool is_outermost = false) {
    const Op op = expr->op;
    const bool is_logical = op >= Op::logical_and && op <= Op::implies;
    if (op == Op::at) {
      throw Unsayable("it is about one return statement");
    }
    if (op == Op::all || (op >= Op::sorted && op <= Op::permutation) ||
        (is_comparison(op) && expr->operands[0]->is_sequence && !is_inside_)) {
      return over_sequences(expr);
    }
    if (op == Op::member) {
      return membership(expr);
    }
    if (op == Op::logical_not) {
      return "!" + predicate(expr->operands[0]);
    }
    if (op == Op::finite) {
      return "\\is_finite(" + term(expr->operands[0]) + ")";
    }
    if (op == Op::implies && is_outermost) {
      given(predicate(expr->operands[0], expr->operands[0]->op != Op::implies));
      return predicate(expr->operands[1], true);
    }
    if (!is_logical && !is_comparison(op)) {
      return "(" + term(expr) + (expr->type == Type::address ? " != \\null)" : " != 0)");
    }
    const std::string a = is_logical ? predicate(expr->operands[0]) : term(expr->operands[0], true);
    const std::string b = is_logical ? predicate(expr->operands[1]) : term(expr->operands[1], true);
    const bool are_pointers =
        expr->operands[0]->type == Type::address && !is_logical && b != "\\null";
    return fmt::format(fmt::runtime(is_outermost ? "{3}{0} {1} {3}{2}" : "({3}{0} {1} {3}{2})"), a,
                       entry_for(operators, op)->text, b, are_pointers ? "(char *)" : "");
  }

  std::string element(const Expr& expr) {
    const std::string index = term(expr->operands[1], true);
    given(fmt::format("0 <= {} < {}", term(expr->operands[1]), size_of(expr->operands[0])));
    return path(expr->operands[0]->column, index);
  }

  /// `is_bare` allows a sum or a product without parentheses.
  std::string term(const Expr& expr, bool is_bare = false) {
    const Op op = expr->op;
    const Operator* entry = entry_for(operators, op);
    if (op == Op::integer || (op == Op::real && std::isfinite(expr->real))) {
      return expr->name == "NULL" ? "\\null"
             : op == Op::real     ? fmt::format("{:a}", expr->real)
                                  : to_string(expr->integer);
    }
    if (op == Op::variable || op == Op::position) {
      return op == Op::position ? "i_"
                                : path(expr->column, expr->is_sequence && is_inside_ ? "i_" : "");
    }
    if (op == Op::size || op == Op::element) {
      return op == Op::size ? size_of(expr->operands[0]) : element(expr);
    }
    if (expr->type == Type::real) {
      throw Unsayable("ACSL's arithmetic is on reals, and does not round as the program did");
    }
    if (op == Op::negate || op == Op::bit_not || op == Op::abs) {
      return fmt::format("{}({})", op == Op::abs ? "\\abs" : entry->text,
                         term(expr->operands[0], true));
    }
    const bool is_extreme = (op == Op::min || op == Op::max) && expr->operands.size() == 2;
    if (!is_extreme && !(op >= Op::multiply && op <= Op::shift_right) &&
        !(op >= Op::bit_and && op <= Op::bit_or)) {
      throw Unsayable("ACSL has no such form");
    }
    const std::string a =
        term(expr->operands[0], is_extreme || ((op == Op::add || op == Op::subtract) &&
                                               expr->operands[0]->op <= Op::subtract));
    const std::string b = term(expr->operands[1], is_extreme);
    if ((op == Op::divide || op == Op::remainder) && expr->operands[1]->op != Op::integer) {
      given(b + " != 0");
    }
    return is_extreme ? fmt::format("\\{}({}, {})", op == Op::min ? "min" : "max", a, b)
                      : fmt::format(
                            fmt::runtime(is_bare && op <= Op::subtract ? "{} {} {}" : "({} {} {})"),
                            a, entry->text, b);
  }

  const Point& point_;
  const FunctionText& function_;
  const std::set<std::string>& non_null_;
  std::vector<std::string> guards_;
  bool is_inside_ = false; ///< a quantifier over elements
};

} // namespace

bool add_acsl(const FunctionText& function, std::span<Claim> claims, Edits& edits) {
  std::vector<AddedLine> lines;
  std::set<std::string> non_null;
  for (Claim& claim : claims) {
    const bool is_entry = claim.point->kind == PointKind::entry;
    try {
      claim.refusal = function.is_cplusplus ? "ACSL is for C" : claim.refusal;
      if (claim.refusal.empty()) {
        lines.push_back({fmt::format(
            "{} {} {};", lines.empty() ? "/*@" : "  @", is_entry ? "requires" : "ensures",
            AcslWriter(*claim.point, function, non_null).clause(claim.expr))});
        if (is_entry && says_non_null(claim.expr)) {
          non_null.insert(claim.expr->operands[0]->name);
        }
      }
    } catch (const Unsayable& cause) {
      claim.refusal = cause.what();
    }
  }
  if (!lines.empty()) {
    lines.push_back({"  @*/"});
    edits.add_above(function.begin, lines);
  }
  return !lines.empty();
}

} // namespace tacit::annotate
