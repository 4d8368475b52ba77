// Translates the core of spec/core/ to ACSL, whose integers are exact too. A claim's guards and
// premises become hypotheses.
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

using core::Code;
using core::Sort;
using Texts = std::vector<std::string>;

constexpr std::string_view always = "\\true";

class AcslWriter {
public:
  AcslWriter(const Point& point, const FunctionText& function, const std::set<Path>& non_null)
      : point_(point), function_(function), non_null_(non_null) {}

  /// The statement that the term is false, given some hypotheses.
  std::string negated_claim(const core::Term& failure, Texts hypotheses = {}) {
    const core::Term* rest = &failure;
    for (; rest->code == Code::both; rest = rest->operands[1]) {
      add_conjuncts((*rest)[0], true, hypotheses);
    }
    hypotheses.push_back(predicate(*rest, false));
    return join(hypotheses, " ==> ");
  }

private:
  static void add_once(Texts& texts, const std::string& text) {
    if (text != always && std::ranges::count(texts, text) == 0) {
      texts.push_back(text);
    }
  }

  /// The path of a variable, or of one of its elements.
  [[nodiscard]] std::string path(size_t column, const std::string& index = "") const {
    const Variable& variable = point_.variables[column];
    if (variable.shape == Shape::text) {
      throw Inexpressible("it is about a string");
    }
    const auto is_inexpressible = [](std::string_view name) {
      return is_one_of(name, "real integer boolean") || name.find("::") != std::string::npos;
    };
    const std::string& root = variable.path.root();
    const bool has_inexpressible_name =
        is_inexpressible(root) ||
        std::ranges::any_of(variable.path.steps(), is_inexpressible, &Path::Step::name);
    const bool is_declared_later =
        variable.origin == Origin::global && function_.later_globals.contains(root);
    if (has_inexpressible_name || !variable.path.ends().empty() || is_declared_later) {
      throw Inexpressible(fmt::format("a contract cannot name {}", variable.path.text()));
    }
    const Path spelled = with_result(variable.path, "\\result");
    const std::string text = index.empty() ? spelled.text() : subscripted(spelled, index);
    if (variable.original) {
      return "\\old(" + text + ")";
    }
    return spelled.ends_with(Path::Move::target) ? "(" + text + ")" : text;
  }

  /// The scalar that holds a sequence's size.
  [[nodiscard]] std::optional<size_t> length_of(size_t column) const {
    const Variable& whole = point_.variables[column];
    const std::optional<size_t> length = point_.find(whole.length, whole.original);
    return length && point_.variables[*length].is_sequence() ? length_of(*length) : length;
  }

  [[nodiscard]] std::string size_of(size_t column) const {
    const Variable& whole = point_.variables[column];
    if (whole.shape == Shape::text || (whole.fixed_size < 0 && !length_of(column))) {
      throw Inexpressible("the code has no expression for that size");
    }
    return whole.fixed_size >= 0 ? std::to_string(whole.fixed_size) : path(*length_of(column));
  }

  static size_t column_of(const core::Term& sequence) {
    if (sequence.code != Code::value) {
      throw Inexpressible("ACSL has no such sequence");
    }
    return sequence.source->column;
  }

  void add_presence(size_t column, Texts& conjuncts) const {
    for (const size_t pointer : maybe_null_pointers(point_, column, non_null_)) {
      add_once(conjuncts, path(pointer) + " != \\null");
    }
    if (const std::optional<size_t> length = length_of(column)) {
      add_presence(*length, conjuncts);
    }
  }

  /// Adds the conjuncts of the statement that the term's value is `wanted`.
  void add_conjuncts(const core::Term& term, bool wanted, Texts& conjuncts) {
    if (term.code == Code::negation) {
      add_conjuncts(term[0], !wanted, conjuncts);
    } else if (term.code == (wanted ? Code::both : Code::either)) {
      add_conjuncts(term[0], wanted, conjuncts);
      add_conjuncts(term[1], wanted, conjuncts);
    } else if (wanted && is_among(term.code, {Code::has_value, Code::has_size})) {
      add_presence(term.source->column, conjuncts);
    } else {
      add_once(conjuncts, predicate(term, wanted));
    }
  }

  std::string conjunction(const core::Term& term, bool wanted) {
    Texts conjuncts;
    add_conjuncts(term, wanted, conjuncts);
    if (conjuncts.size() <= 1) {
      return conjuncts.empty() ? std::string(always) : conjuncts[0];
    }
    return "(" + join(conjuncts, " && ") + ")";
  }

  std::string connective(const core::Term& term, bool wanted) {
    if ((term.code == Code::both) == wanted) {
      return conjunction(term, wanted);
    }
    if (term.code == Code::both) {
      return "(" + negated_claim(term) + ")";
    }
    const std::string first = predicate(term[0], true);
    return "(" + first + " || " + predicate(term[1], true) + ")";
  }

  static bool is_pointer(const core::Term& term) {
    const core::Term& named = term.code == Code::element ? term[0] : term;
    return named.code == Code::value && named.source->type == Type::address;
  }

  std::string comparison(const core::Term& term, bool wanted) {
    const bool is_real = term[0].sort == Sort::real;
    const bool has_pointer = is_pointer(term[0]) || is_pointer(term[1]);
    const auto side = [&](const core::Term& each) -> std::string {
      if (has_pointer && each.code == Code::constant) {
        return "\\null";
      }
      return (is_pointer(term[0]) && is_pointer(term[1]) ? "(char *)" : "") +
             number(each, /*is_bare=*/true);
    };
    const std::string text = fmt::format(
        "{} {} {}", side(term[0]),
        entry_for(operators, wanted || is_real ? term.op : opposite(term.op))->text, side(term[1]));
    return wanted || !is_real ? text : "!(" + text + ")";
  }

  [[nodiscard]] std::string equal_elements(size_t a, size_t b) const {
    const std::string elements = fmt::format("(\\forall integer j_; 0 <= j_ < {} ==> {} == {})",
                                             size_of(a), path(a, "j_"), path(b, "j_"));
    return size_of(a) == size_of(b)
               ? elements
               : fmt::format("({} == {} && {})", size_of(a), size_of(b), elements);
  }

  [[nodiscard]] std::string form(const core::Term& term) const {
    const size_t a = column_of(term[0]);
    if (term.op == Op::equal) {
      return equal_elements(a, column_of(term[1]));
    }
    if (!is_among(term.op, {Op::sorted, Op::descending, Op::distinct})) {
      throw Inexpressible("ACSL has no such form");
    }
    const std::string_view order = term.op == Op::sorted ? "<=" : ">=";
    return fmt::format("(\\forall integer j_, k_; 0 <= j_ < k_ < {} ==> {} {} {})", size_of(a),
                       path(a, "j_"), term.op == Op::distinct ? "!=" : order, path(a, "k_"));
  }

  /// Writes a truth that has no negated form of its own.
  std::string atom(const core::Term& term) {
    switch (term.code) {
    case Code::is_finite:
      return "\\is_finite(" + number(term[0]) + ")";
    case Code::identical:
      return term[0].sort == Sort::sequence ? equal_elements(column_of(term[0]), column_of(term[1]))
                                            : number(term[0]) + " == " + number(term[1]);
    case Code::contains:
      return fmt::format("(\\exists integer j_; 0 <= j_ < {} && {} == {})",
                         size_of(column_of(term[0])), path(column_of(term[0]), "j_"),
                         number(term[1]));
    case Code::form:
      return form(term);
    case Code::constant:
      return term.is_truth(true) ? std::string(always) : "\\false";
    default: // whether a variable is there
      return conjunction(term, true);
    }
  }

  std::string predicate(const core::Term& term, bool wanted) {
    switch (term.code) {
    case Code::negation:
      return predicate(term[0], !wanted);
    case Code::both:
    case Code::either:
      return connective(term, wanted);
    case Code::comparison:
      return comparison(term, wanted);
    case Code::exists:
      return fmt::format("{}(\\forall integer i_; {})", wanted ? "!" : "",
                         negated_claim(term[1], {"0 <= i_ < " + size_of(column_of(term[0]))}));
    default:
      return wanted ? atom(term) : "!(" + atom(term) + ")";
    }
  }

  static bool reads_memory(const core::Term& term) {
    if (term.code == Code::value || term.code == Code::size) {
      return term.source->original || !term.source->path.steps().empty() || is_result(term.source);
    }
    return std::ranges::any_of(term.operands, [](const core::Term* each) {
      return each != nullptr && reads_memory(*each);
    });
  }

  std::string element(const core::Term& term) {
    const size_t column = column_of(term[0]);
    if (point_.variables[column].original && reads_memory(term[1])) {
      throw Inexpressible("its subscript is of another moment than its array");
    }
    return path(column, number(term[1], /*is_bare=*/true));
  }

  std::string arithmetic(const core::Term& term, bool is_bare) {
    if (term.sort == Sort::real) {
      throw Inexpressible("ACSL's arithmetic is on reals, and does not round as the program did");
    }
    const std::string text =
        fmt::format("{} {} {}", number(term[0], is_among(term.op, {Op::add, Op::subtract})),
                    entry_for(operators, term.op)->text, number(term[1]));
    return is_bare && !is_bitwise(term.op) && !is_shift(term.op) ? text : "(" + text + ")";
  }

  /// `is_bare` allows a sum or a product without parentheses.
  std::string number(const core::Term& term, bool is_bare = false) {
    switch (term.code) {
    case Code::constant:
      if (!std::isfinite(term.real)) {
        throw Inexpressible("ACSL has no such constant");
      }
      return term.sort == Sort::real ? fmt::format("{:a}", term.real) : to_string(term.integer);
    case Code::value:
      return path(term.source->column);
    case Code::size:
      return size_of(term.source->column);
    case Code::position:
      return "i_";
    case Code::element:
      return element(term);
    case Code::to_real:
      return number(term[0], is_bare);
    case Code::choice:
      return fmt::format("({} ? {} : {})", predicate(term[0], true), number(term[1], true),
                         number(term[2], true));
    case Code::arithmetic:
      return arithmetic(term, is_bare);
    default:
      throw Inexpressible("ACSL has no such form");
    }
  }

  const Point& point_;
  const FunctionText& function_;
  const std::set<Path>& non_null_;
};

} // namespace

bool add_acsl(const FunctionText& function, std::span<Claim> claims, Edits& edits) {
  std::vector<AddedLine> lines;
  std::set<Path> non_null;
  for (Claim& claim : claims) {
    const bool is_entry = claim.point->kind == PointKind::entry;
    try {
      claim.skip_reason = function.is_cplusplus ? "ACSL is for C" : claim.skip_reason;
      if (claim.skip_reason.empty()) {
        core::Terms terms;
        lines.push_back({fmt::format(
            "{} {} {};", lines.empty() ? "/*@" : "  @", is_entry ? "requires" : "ensures",
            AcslWriter(*claim.point, function, non_null).negated_claim(failure_of(claim, terms)))});
        if (is_entry && says_non_null(claim.expr)) {
          non_null.insert(claim.expr->operands[0]->path);
        }
      }
    } catch (const Inexpressible& cause) {
      claim.skip_reason = cause.what();
    }
  }
  if (!lines.empty()) {
    lines.push_back({"  @*/"});
    edits.add_above(function.begin, lines);
  }
  return !lines.empty();
}

} // namespace tacit::annotate
