#include "spec/expr/syntax.h"
#include "spec/logic/evaluator.h"
#include "tests/unit/tables.h"

#include <cmath>

namespace tacit {
namespace {

const PointPtr subject = point_of({"x", "y", "+u", "~r", "a[]", "b[]", "$s", "&p", "m"});

Truth truth_of(std::string_view text, double real = 0.5) {
  const Row row{cell(INT64_MAX),       cell(-7),        cell(-1),
                cell(real_bits(real)), Cell({1, 2, 3}), Cell({3, 2, 1}),
                text_cell("abc"),      cell(64),        Cell()};
  return evaluate_condition(bind_condition(parse_expr(text), *subject),
                            block_of(*subject, {row}))[0];
}

TEST(Expression, PrintsAsItWasWritten) {
  for (const std::string_view text : {"a + b * c",
                                      "(a + b) * c",
                                      "a - (b - c)",
                                      "(a & b) == 0",
                                      "a ==> b ==> c",
                                      "(a ==> b) ==> c",
                                      "(a && b) || c",
                                      "!(a in b)",
                                      "*p > -1",
                                      "(*p)->x == orig(r->count)",
                                      "items[i].key < orig(items[i].key)",
                                      "orig(a)[i] == a[orig(i) - 1]",
                                      "size(*p) == size(head[->next].x)",
                                      "x in {1, 2}",
                                      R"(s == "a\n\"#")",
                                      R"(c != '\'')",
                                      "a == [1, -2]",
                                      "sorted(a[0 : i])",
                                      "all(a[] <= index)",
                                      "unchanged(p, a[])",
                                      R"(at("return -1") ==> p == NULL)",
                                      "`odd name` > 1.5",
                                      "o.has_value()",
                                      "distance(p, q) >= 0",
                                      "ns::g == ::h",
                                      "approx(x, 1e-09, 0.1)"}) {
    EXPECT_EQ(print(parse_expr(text)), text);
  }
}

Expr random_expr(Random& rng, int depth) {
  if (depth == 0 || rng(0, 5) == 0) {
    return rng(0, 1) == 0 ? integer(rng(-9, 9))
                          : variable_at(*subject, static_cast<size_t>(rng(0, 2)));
  }
  const auto& [op, text, precedence] =
      operators.at(static_cast<size_t>(rng(0, std::ssize(operators) - 1)));
  if (precedence == unary_precedence || op == Op::member) {
    return make(op == Op::member ? Op::abs : op, {random_expr(rng, depth - 1)});
  }
  return make(op, {random_expr(rng, depth - 1), random_expr(rng, depth - 1)});
}

TEST(Expression, KeepsItsMeaningThroughText) {
  Random rng(1);
  const Block block =
      block_of(*subject, {{cell(5), cell(-3), cell(2)}, {cell(INT64_MIN), cell(0), cell(-1)}});
  for (int i = 0; i < 2000; ++i) {
    const Expr expr = random_expr(rng, 4);
    ASSERT_EQ(evaluate(expr, block),
              evaluate(bind_condition(parse_expr(print(expr)), *subject), block))
        << print(expr);
  }
}

TEST(Expression, IsExact) {
  for (const std::string_view text :
       {"x + 1 > x", "x * x * x / x / x == x", "u == 18446744073709551615", "u > x", "y / 2 == -3",
        "y % 2 == -1", "y >> 1 == -4", "(x << 70) >> 70 == x", "(y & 255) == 249",
        "-(-x - 1) == x + 1"}) {
    EXPECT_EQ(truth_of(text), Truth::held) << text;
  }
}

TEST(Expression, KnowsSequences) {
  for (const std::string_view text :
       {"sorted(a) && descending(b) && distinct(a)",
        "reversed(a, b) && permutation(a, b) && a[] < b[]", "sum(a[1 : 3]) == 5 && min(b) == 1",
        "all(a[] + b[] == 4) && all(a[] == index + 1)", "2 in a && !(4 in a)",
        R"(prefix("ab", s) && s[2] == 'c' && s[3] == 0 && printable(s))",
        "subsequence([2, 3], a) && !subsequence([1, 3], a) && subset([3, 1], a)"}) {
    EXPECT_EQ(truth_of(text), Truth::held) << text;
  }
  EXPECT_EQ(truth_of("all(a[] <= b[])"), Truth::violated);
}

TEST(Expression, IsNotEvaluatedWithoutItsOperands) {
  for (const std::string_view text : {"m > 0", "a[3] == 0", "a[y] == 0", "x / (y + 7) == 0",
                                      "y > 0 ==> false", "m > 0 ==> false", "y < 0 && m > 0"}) {
    EXPECT_EQ(truth_of(text), Truth::unknown) << text;
  }
  EXPECT_EQ(truth_of("y > 0 && m > 0"), Truth::violated);
}

TEST(Expression, NaNMakesNoComparisonTrue) {
  for (const std::string_view text :
       {"r == r", "r != 1", "r < 1", "r >= 1", "approx(r, r)", "finite(r)", "max(0.0, r) >= 0"}) {
    EXPECT_EQ(truth_of(text, NAN), Truth::violated) << text;
  }
}

TEST(Expression, RefusesWhatHasNoMeaning) {
  for (const std::string_view text :
       {"p < 5", "p == 4096", "a > 1", "r % 2 == 0", "all(x > 0)", "size(x)", "unchanged(x)", "z",
        "{1}", "index > 0", "sorted(a) == b", "1 +", "f(x)", "x in 3", "\"open"}) {
    EXPECT_NE(error_of([&] { truth_of(text); }), "no error") << text;
  }
  EXPECT_EQ(error_of([] { parse_expr(std::string(100000, '(')); }),
            "the expression is nested too deeply: tacit's limit is 200 levels");
}

TEST(Expression, IsComparedByStructure) {
  const auto bound = [](std::string_view text) {
    return bind_condition(parse_expr(text), *subject);
  };
  EXPECT_TRUE(are_same(bound("s[0] == 'a'"), bound("(s[0]) == 97")));
  for (int n = 0; n < 64; ++n) {
    EXPECT_FALSE(are_same(bound("all(a[] <= index)"), bound(fmt::format("all(a[] <= {})", n))));
    EXPECT_FALSE(are_same(bound(fmt::format("x >= {}", n)), bound("x >= 0.0")));
  }
  Node twin = *bound("x > 1");
  twin.hash = bound("x > 2")->hash;
  EXPECT_FALSE(are_same(std::make_shared<const Node>(twin), bound("x > 2")));
}

TEST(Path, ReadsBackAsItWasBuilt) {
  using Move = Path::Move;
  constexpr std::array roots{"p", "::g", "ns::Box<int *, a.b>::count", "return"};
  constexpr std::array moves{Move::field, Move::arrow, Move::target, Move::elements, Move::chain};
  Random rng(1);
  for (int i = 0; i < 500; ++i) {
    Path path = Path::named(roots.at(static_cast<size_t>(rng(0, 3))));
    for (int64_t left = rng(0, 5); left > 0; --left) {
      const Move move = moves.at(static_cast<size_t>(rng(0, 4)));
      path = path.then(move, is_among(move, {Move::target, Move::elements}) ? "" : "Base::f");
    }
    const Path read = Path::parse(path.text());
    ASSERT_EQ(read.root(), path.root()) << path.text();
    ASSERT_TRUE(std::ranges::equal(read.steps(), path.steps())) << path.text();
    ASSERT_EQ(Path::parse(Path::distance(path, read).text()).ends().size(), 2U) << path.text();
    ASSERT_EQ(path.within(self_prefix()).below(self_prefix()), path);
  }
  EXPECT_TRUE(Path::parse("weight (kg)").is("weight (kg)"));
}

bool implies(const std::vector<std::string>& premises, std::string_view goal) {
  std::vector<Expr> bound(premises.size());
  std::ranges::transform(premises, bound.begin(), [](const std::string& each) {
    return bind_condition(parse_expr(each), *subject);
  });
  return Prover().implies(bound, bind_condition(parse_expr(goal), *subject));
}

TEST(Prover, ProvesWhatFollowsAndNothingElse) {
  EXPECT_TRUE(implies({"x < y", "y <= m"}, "x + 1 <= m"));
  EXPECT_TRUE(implies({"all(a[] > x)", "x >= 0", "a[] == b[]"}, "all(b[] != 0)"));
  EXPECT_TRUE(implies({"a == [1, 2]"}, "sorted(a) && 2 in a && max(a) == 2"));
  EXPECT_FALSE(implies({"a[m] > x", "a[m] < y"}, "x < y")); // the index may be out of range
  EXPECT_FALSE(implies({"!(r < 1.0)"}, "r >= 1.0"));
  EXPECT_FALSE(implies({"r > 0.0"}, "r + 1.0 > r"));
  EXPECT_FALSE(implies({"x <= y"}, "x < y"));
  EXPECT_FALSE(implies({"r < 1.0"}, "r <= 0.0"));
  EXPECT_FALSE(implies({"x % 2 != 0"}, "x % 2 == 1"));
  EXPECT_FALSE(implies({"x > 0", "x < 0"}, "x == 5"));
}

} // namespace
} // namespace tacit
