// Translates the core of spec/core/ to C. The core's arithmetic is exact and C's is not, so each
// operation is done in a type that holds its result. The core puts each guard before what it
// guards, so `&&` and `||` keep a null pointer, a bad index or a divisor of 0 from being used.
#include "annotate/c_expression.h"

#include "base/text.h"
#include "base/tokens.h"
#include "spec/expr/printer.h"
#include "spec/expr/syntax.h"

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
using core::Code;
using core::Sort;

constexpr int atom = unary_precedence + 1;

struct Text {
  std::string text;
  CType type = CType::plain;
  unsigned bits = 2; ///< how many bits its values need, with a sign
  int precedence = atom;
  bool is_literal = false;

  [[nodiscard]] std::string at(int least) const {
    return precedence < least ? "(" + text + ")" : text;
  }
  [[nodiscard]] bool is_unsigned() const {
    return type == CType::unsigned_32 || type == CType::unsigned_64;
  }
};

Text typed(std::string text, const Variable& variable) {
  const CType wide = variable.is_signed ? CType::signed_64 : CType::unsigned_64;
  const CType type = variable.kind == Kind::real                  ? CType::real
                     : variable.kind == Kind::pointer             ? CType::pointer
                     : variable.width == 8                        ? wide
                     : variable.width == 4 && !variable.is_signed ? CType::unsigned_32
                                                                  : CType::plain;
  const int precedence = text.starts_with('*') ? unary_precedence : atom;
  return {std::move(text), type, variable.bits + (variable.is_signed ? 0U : 1U), precedence};
}

Text cast(const Text& code, CType type) {
  return {
      fmt::format("({}){}", type_names.at(static_cast<size_t>(type)), code.at(unary_precedence)),
      type, code.bits, unary_precedence};
}

Text joined(const Text& a, Op op, const Text& b, CType type = CType::plain, unsigned bits = 2) {
  const Operator& entry = *entry_for(operators, op);
  // Compilers warn of mixed operators whose order surprises.
  const auto operand = [&](const Text& each, int least) {
    const bool surprises =
        is_bitwise(op) || (op == Op::logical_or && each.precedence == entry.precedence + 1) ||
        (is_comparison(op) && (each.precedence <= entry_for(operators, Op::less)->precedence ||
                               each.text.starts_with('!')));
    return each.at(surprises ? atom : least);
  };
  return {fmt::format("{} {} {}", operand(a, entry.precedence), entry.text,
                      operand(b, entry.precedence + 1)),
          type, bits, entry.precedence};
}

/// Casts so that C's usual conversions give a signed type of at least so many bits.
CType widen(Text& a, Text& b, unsigned bits) {
  if (bits > 128) {
    throw Inexpressible("its arithmetic needs more than 128 bits");
  }
  const auto has = [&](CType type) { return a.type == type || b.type == type; };
  CType type = CType::plain;
  if (bits > 64 || has(CType::unsigned_64) || has(CType::signed_128)) {
    type = CType::signed_128;
  } else if (bits > 32 || a.type != CType::plain || b.type != CType::plain) {
    type = CType::signed_64;
  }
  if (a.type != type && b.type != type) {
    (a.is_literal ? b : a) = cast(a.is_literal ? b : a, type);
  }
  return type;
}

Text compared(Text a, Op op, Text b) {

  const Text& other = a.is_unsigned() ? b : a;
  if (a.is_unsigned() != b.is_unsigned() &&
      is_among(other.type, {CType::plain, CType::signed_64}) &&
      !(other.is_literal && !other.text.starts_with('-'))) {
    widen(a, b, std::max(a.bits, b.bits));
  }
  return joined(a, op, b);
}

Text negated(const Text& code) {
  return {"!" + code.at(atom), CType::plain, 2, unary_precedence};
}

class Writer {
public:
  Writer(const Point& point, const FunctionText& function, const std::set<Path>& non_null,
         Snapshots& snapshots)
      : point_(point), function_(function), non_null_(non_null), snapshots_(snapshots) {}

  Condition condition(const core::Term& failure) {
    const std::string text = truth(failure, false).text;
    return {text, used_};
  }

private:
  using Texts = std::vector<Text>;

  /// Adds the tests that, joined by `connective`, say whether the term is as `wanted`.
  void add_tests(const core::Term& term, bool wanted, Op connective, Texts& tests) {
    if (term.code == Code::negation) {
      add_tests(term[0], !wanted, connective, tests);
    } else if (connective_of(term, wanted) != connective) {
      tests.push_back(truth(term, wanted));
    } else if (is_among(term.code, {Code::both, Code::either})) {
      add_tests(term[0], wanted, connective, tests);
      add_tests(term[1], wanted, connective, tests);
    } else {
      add_presence(term.source->column, wanted, tests);
    }
  }

  static std::optional<Op> connective_of(const core::Term& term, bool wanted) {
    if (!is_among(term.code, {Code::both, Code::either, Code::has_value, Code::has_size})) {
      return std::nullopt;
    }
    return (term.code == Code::either) == wanted ? Op::logical_or : Op::logical_and;
  }

  void add_presence(size_t column, bool wanted, Texts& tests) {
    for (const size_t pointer : maybe_null_pointers(point_, column, non_null_)) {
      tests.push_back(wanted ? scalar(pointer) : negated(scalar(pointer)));
    }
    if (const std::optional<size_t> length = length_of(column)) {
      add_presence(*length, wanted, tests);
      tests.push_back(
          ordered(scalar(*length), wanted ? Op::greater_equal : Op::less, literal(0, nullptr)));
    }
  }

  Text chain(const core::Term& term, bool wanted, Op connective) {
    Texts tests;
    add_tests(term, wanted, connective, tests);
    const Text neutral = literal(connective == Op::logical_and ? 1 : 0, nullptr);
    std::set<std::string> seen{neutral.text};
    std::optional<Text> whole;
    for (const Text& test : tests) {
      if (seen.insert(test.text).second) {
        whole = whole ? joined(*whole, connective, test) : test;
      }
    }
    return whole.value_or(neutral);
  }

  /// Compilers warn of a test that an unsigned value is not negative.
  static Text ordered(const Text& a, Op op, const Text& b) {
    const bool is_settled = a.is_unsigned() && b.is_literal && b.text == "0" &&
                            is_among(op, {Op::less, Op::greater_equal});
    return is_settled ? literal(op == Op::less ? 0 : 1, nullptr) : compared(a, op, b);
  }

  Text comparison(const core::Term& term, bool wanted) {
    const Text a = number(term[0]);
    if (term[0].sort == Sort::real) {
      const Text test = joined(a, term.op, number(term[1]));
      return wanted ? test : negated(test);
    }
    const Op op = wanted ? term.op : opposite(term.op);
    const bool is_plain_test = term[0].code == Code::value && term[1].code == Code::constant &&
                               term[1].source == nullptr && term.op == Op::not_equal;
    if (is_plain_test) {
      return wanted ? a : negated(a);
    }
    return ordered(a, op, number(term[1]));
  }

  Text truth(const core::Term& term, bool wanted) {
    if (const std::optional<Op> connective = connective_of(term, wanted)) {
      return chain(term, wanted, *connective);
    }
    switch (term.code) {
    case Code::constant:
      return literal(term.is_truth(wanted) ? 1 : 0, nullptr);
    case Code::negation:
      return truth(term[0], !wanted);
    case Code::comparison:
      return comparison(term, wanted);
    case Code::is_finite:
      return joined(joined(number(term[0]), Op::multiply, real_literal(0)),
                    wanted ? Op::equal : Op::not_equal, real_literal(0));
    case Code::identical: {
      const Text before = number(term[1]);
      if (!wanted) {
        throw Inexpressible("C cannot tell whether a real has kept its bits");
      }
      const Text now = number(term[0]);
      const Text are_nan = joined(joined(before, Op::not_equal, before), Op::logical_and,
                                  joined(now, Op::not_equal, now));
      return joined(joined(now, Op::equal, before), Op::logical_or, are_nan);
    }
    default:
      throw Inexpressible("it is about a whole sequence");
    }
  }

  Text snapshot(Text value, const std::string& name, const std::vector<std::string>& pointers) {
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

  /// The variable's path as the code at this point must spell it.
  [[nodiscard]] Path path_of(const Variable& variable) const {
    const std::string& root = variable.path.root();
    const bool is_at_exit =
        point_.kind == PointKind::exit && !variable.original && !variable.by_value;
    if (is_at_exit && (function_.locals.contains(root) || (variable.origin == Origin::parameter &&
                                                           function_.changed.contains(root)))) {
      throw Inexpressible(fmt::format("the function changes or hides {}", root));
    }
    return with_result(variable.path, function_.result_name);
  }

  Text variable(size_t column, const std::function<Text(const Path&)>& read) {
    const Variable& named = point_.variables[column];
    const std::string& root = named.path.root();
    if (is_one_element(named, point_)) {
      throw Inexpressible("the code has no bound for that subscript");
    }
    const bool is_old =
        point_.kind == PointKind::exit &&
        (named.original ||
         (named.by_value && (function_.changed.contains(root) || function_.locals.contains(root))));
    // A snapshot is taken under NDEBUG too, so it cannot rely on earlier asserts.
    std::vector<std::string> pointers;
    for (const size_t pointer : pointers_to(point_, column)) {
      pointers.push_back(point_.variables[pointer].path.text());
    }
    const Text value = read(path_of(named));
    return is_old ? snapshot(value, value.text, pointers) : value;
  }

  Text scalar(size_t column) {
    return variable(column,
                    [&](const Path& path) { return typed(path.text(), point_.variables[column]); });
  }

  /// The scalar that holds a sequence's size.
  [[nodiscard]] std::optional<size_t> length_of(size_t column) const {
    const Variable& whole = point_.variables[column];
    const bool has_one =
        whole.shape == Shape::sequence && whole.fixed_size < 0 && !whole.length.has_elements();
    return has_one ? point_.find(whole.length, whole.original) : std::nullopt;
  }

  Text size_of(size_t column) {
    const Variable& whole = point_.variables[column];
    if (whole.fixed_size >= 0) {
      return literal(whole.fixed_size, nullptr);
    }
    if (const std::optional<size_t> length = length_of(column)) {
      return scalar(*length);
    }
    if (!function_.is_cplusplus || !whole.path.has(Path::Move::elements)) {
      throw Inexpressible("the code has no expression for that size");
    }
    return variable(column, [](const Path& path) {
      const auto steps = path.steps();
      const Path owner = path.first_steps(static_cast<size_t>(
          std::ranges::find(steps, Path::Move::elements, &Path::Step::move) - steps.begin()));
      return Text{owner.then(Path::Move::field, "size()").text(), CType::unsigned_64,
                  abi::address_bits};
    });
  }

  Text element(const core::Term& term) {
    if (term[0].code != Code::value) {
      throw Inexpressible("it is about a whole sequence");
    }
    const Node& sequence = *term[0].source;
    if (sequence.original || sequence.is_text) {
      throw Inexpressible(sequence.original ? "it would need a copy of a sequence"
                                            : "it is about the contents of a string");
    }
    const Text index = number(term[1]);
    return variable(sequence.column, [&](const Path& path) {
      return typed(subscripted(path, index.text), point_.variables[sequence.column]);
    });
  }

  /// Whether several enums have an enumerator of that name, so that C's scopes would choose among
  /// them.
  [[nodiscard]] bool is_ambiguous(const Expr& constant) const {
    return constant != nullptr &&
           enumerator_values(point_.variables, constant->spelling).size() > 1;
  }

  /// `source` may be null.
  static Text literal(Wide value, const Expr& source) {
    if (value <= INT64_MIN || value > UINT64_MAX) {
      throw Inexpressible("C has no such constant");
    }
    const auto bits =
        static_cast<unsigned>(std::bit_width(static_cast<uint64_t>(value < 0 ? -value : value))) +
        1;
    const bool is_spelled = source != nullptr && !is_one_of(source->spelling, "true false");
    Text text{is_spelled ? print(source) : to_string(value),
              bits > 32 ? CType::signed_64 : CType::plain, bits,
              value < 0 ? unary_precedence : atom, true};
    if (bits > 64) {
      text.text += "ULL";
      text.type = CType::unsigned_64;
    } else if (is_spelled && source->spelling == "NULL") {
      text.type = CType::pointer;
    }
    return text;
  }

  static Text real_literal(double value) {
    return {print(real(value)), CType::real, 0, unary_precedence, true};
  }

  Text arithmetic(const core::Term& term) {
    Text a = number(term[0]);
    Text b = number(term[1]);
    if (term.sort == Sort::real) { // a float is made a double
      return joined(
          term[0].code == Code::value || term[0].code == Code::element ? cast(a, CType::real) : a,
          term.op, b, CType::real);
    }
    if (is_shift(term.op)) {
      throw Inexpressible("a shift in C is not exact");
    }
    const bool divides = is_among(term.op, {Op::divide, Op::remainder});
    if (divides && term[1].code == Code::constant && term[1].integer == 0) {
      throw Inexpressible("it divides by 0");
    }
    const bool may_grow = !is_bitwise(term.op) &&
                          !(divides && term[1].code == Code::constant && term[1].integer != -1);
    const unsigned bits =
        term.op == Op::multiply ? a.bits + b.bits : std::max(a.bits, b.bits) + (may_grow ? 1 : 0);
    const CType type = widen(a, b, bits);
    return joined(a, term.op, b, type, bits);
  }

  Text choice(const core::Term& term) {
    const Text test = truth(term[0], true);
    Text a = number(term[1]);
    Text b = number(term[2]);
    const unsigned bits = std::max(a.bits, b.bits);
    if (term.sort == Sort::real) {
      return {fmt::format("({} ? {} : {})", test.text, cast(a, CType::real).text, b.text),
              CType::real};
    }
    const CType type = widen(a, b, bits);
    return {fmt::format("({} ? {} : {})", test.text, a.text, b.text), type, bits};
  }

  Text number(const core::Term& term) {
    if (term.sort == Sort::sequence) {
      throw Inexpressible("it is about a whole sequence");
    }
    switch (term.code) {
    case Code::constant:
      return term.sort == Sort::real
                 ? real_literal(term.real)
                 : literal(term.integer, is_ambiguous(term.source) ? nullptr : term.source);
    case Code::value:
      return scalar(term.source->column);
    case Code::size:
      return size_of(term.source->column);
    case Code::element:
      return element(term);
    case Code::choice:
      return choice(term);
    case Code::to_real:
      return cast(number(term[0]), CType::real);
    case Code::arithmetic:
      return arithmetic(term);
    default:
      throw Inexpressible("it is about a whole sequence");
    }
  }

  const Point& point_;
  const FunctionText& function_;
  const std::set<Path>& non_null_;
  Snapshots& snapshots_;
  std::set<std::string> used_;
};

} // namespace

Condition write_condition(const Claim& claim, const FunctionText& function,
                          const std::set<Path>& non_null, Snapshots& snapshots) {
  core::Terms terms;
  return Writer(*claim.point, function, non_null, snapshots).condition(failure_of(claim, terms));
}

} // namespace tacit::annotate
