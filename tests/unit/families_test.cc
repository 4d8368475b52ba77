#include "tests/unit/tables.h"

#include <cmath>
#include <numeric>

namespace tacit {
namespace {

using testing::IsSubstring;

/// y as a function of x.
Trace pairs(const std::function<int64_t(int64_t, Random&)>& make_y, int64_t least = 0,
            int64_t greatest = 1000) {
  return {{"x", "y"}, [&](Random& rng) {
            const int64_t x = rng(least, greatest);
            return Row{cell(x), cell(make_y(x, rng))};
          }};
}

Trace column(const std::function<int64_t(Random&)>& make_x) {
  return {{"x"}, [&](Random& rng) { return Row{cell(make_x(rng))}; }};
}

/// b[] as a function of a[].
Trace lists(const std::function<void(std::vector<int64_t>&, Random&)>& change,
            const std::vector<std::string>& names = {"b[]", "a[]"}) {
  return {names, [&](Random& rng) {
            const std::vector<int64_t> a = rng.list(rng(3, 9), 0, 500);
            std::vector<int64_t> b = a;
            change(b, rng);
            return Row{b, a};
          }};
}

TEST(Values, ConstantsSetsAndNulls) {
  EXPECT_TRUE(pairs([](int64_t, Random&) { return 7; }).gives("y == 7"));
  EXPECT_TRUE(pairs([](int64_t, Random& rng) {
                return std::array{-5, 2, 40}.at(static_cast<size_t>(rng(0, 2)));
              }).gives("y in {-5, 2, 40}"));
  const Trace pointers({"&p", "&q", "x"}, [](Random& rng) {
    return Row{cell(rng(1, 999)), cell(0), cell(rng(0, 999))};
  });
  EXPECT_TRUE(pointers.gives("p != NULL && q == NULL"));
}

TEST(Bounds, ValuesThatCoverARangeGiveIt) {
  EXPECT_PRED_FORMAT2(IsSubstring, " 6 <= x && x <= 10\n",
                      column([](Random& rng) { return rng(6, 10); }).spec_text());
}

TEST(Bounds, AnExtremeThatCameOnceIsWeakenedToASign) {
  const std::string text = column([](Random& rng) { return rng(3, 1000000); }).spec_text();
  EXPECT_PRED_FORMAT2(IsSubstring, " x >= 0\n", text);
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "x <=", text);
}

TEST(Moduli, StridesGapsAndPowers) {
  EXPECT_TRUE(column([](Random& rng) { return 8 * rng(-500, 500) + 3; }).gives("(x - 3) % 8 == 0"));
  EXPECT_TRUE(column([](Random& rng) { return 3 * rng(0, 5000) + rng(1, 2); }).gives("x % 3 != 0"));
  EXPECT_TRUE(
      column([](Random& rng) { return int64_t{1} << rng(0, 30); }).gives("power_of_two(x)"));
}

TEST(Orders, BetweenTwoVariablesAndAgainstTheEntry) {
  EXPECT_TRUE(pairs([](int64_t x, Random& rng) { return x + rng(0, 300); }).gives("x <= y"));
  EXPECT_TRUE(pairs([](int64_t x, Random& rng) { return x + rng(1, 9); }).gives("x < y"));
  const Trace grows({"n", "@n"}, [](Random& rng) {
    const int64_t n = rng(0, 1000);
    return Row{cell(n + rng(0, 200)), cell(n)};
  });
  EXPECT_TRUE(grows.gives("n >= orig(n)"));
}

TEST(Offsets, SumsAndDifferences) {
  EXPECT_TRUE(pairs([](int64_t x, Random& rng) {
                return x + rng(-4, 7);
              }).gives("y - x <= 7 && x - y <= 4"));
  EXPECT_TRUE(
      pairs([](int64_t x, Random& rng) { return rng(0, 30 - x); }, 0, 30).gives("x + y <= 30"));
}

TEST(Equations, LinearOverManyVariables) {
  const Trace account({"in", "out", "fees", "balance"}, [](Random& rng) {
    const std::vector<int64_t> v = rng.list(3, 0, 9999);
    return Row{cell(v[0]), cell(v[1]), cell(v[2]), cell(v[0] - v[1] - 3 * v[2] + 5)};
  });
  EXPECT_TRUE(account.gives("balance == `in` - out - 3 * fees + 5"));
}

TEST(Equations, AreExactNearTheLimitsOf64Bits) {
  const Trace large({"h", "g"}, [](Random& rng) {
    const int64_t h = (int64_t{1} << 58) + rng(-1000000, 1000000);
    return Row{cell(h), cell(16 * h)};
  });
  EXPECT_PRED_FORMAT2(IsSubstring, " g == 16 * h\n", large.spec_text());
  const Trace wraps({"+x", "+y"}, [](Random& rng) {
    const auto x = static_cast<uint64_t>(rng(0, INT64_MAX - 1)) * 2;
    return Row{cell(static_cast<int64_t>(x)), cell(static_cast<int64_t>(x * 3))};
  });
  EXPECT_FALSE(wraps.gives("y == 3 * x"));
}

TEST(Equations, Polynomial) {
  EXPECT_TRUE(pairs([](int64_t x, Random&) {
                return (x * x + x + 2) / 2;
              }).gives("2 * y == x * x + x + 2"));
  EXPECT_TRUE(pairs([](int64_t x, Random&) { return x * x * x - x; }).gives("y == x * x * x - x"));
}

TEST(Arithmetic, OneValueFromTwoOthers) {
  const std::vector<std::pair<std::string, std::function<int64_t(int64_t, int64_t)>>> cases{
      {"min(x, y)", [](int64_t x, int64_t y) { return std::min(x, y); }},
      {"max(x, y)", [](int64_t x, int64_t y) { return std::max(x, y); }},
      {"x * y", std::multiplies()},
      {"x / y", std::divides()},
      {"x % y", std::modulus()},
      {"(x & y)", std::bit_and()},
      {"(x | y)", std::bit_or()},
      {"(x ^ y)", std::bit_xor()}};
  for (const auto& [text, apply] : cases) {
    const Trace trace({"return", "x", "y"}, [&](Random& rng) {
      const int64_t x = rng(0, 900);
      const int64_t y = rng(1, 300);
      return Row{cell(apply(x, y)), cell(x), cell(y)};
    });
    EXPECT_TRUE(trace.gives("return == " + text));
  }
}

TEST(Arithmetic, BetweenTwoValues) {
  EXPECT_TRUE(pairs([](int64_t x, Random& rng) { return x * rng(0, 50); }, 1).gives("y % x == 0"));
  EXPECT_TRUE(pairs([](int64_t x, Random&) { return x * x; }).gives("y == x * x"));
  EXPECT_TRUE(pairs([](int64_t x, Random&) { return std::abs(x); }, -1000).gives("y == abs(x)"));
  EXPECT_TRUE(pairs([](int64_t x, Random& rng) { return x & rng(0, 1023); }).gives("(y & x) == y"));
}

TEST(RealLines, HoldWithinTheTolerance) {
  const Trace heat({"~c", "~f"}, [](Random& rng) {
    const double c = static_cast<double>(rng(-5000, 5000)) / 7;
    return Row{cell(real_bits(c)), cell(real_bits(c * 9 / 5 + 32))};
  });
  EXPECT_PRED_FORMAT2(IsSubstring, "approx(f, 1.8 * c + 32.0)", heat.spec_text());
}

TEST(RealLines, OneNaNRefutesEveryComparison) {
  Trace trace({"~x", "~y"}, [](Random& rng) {
    const auto x = static_cast<double>(rng(0, 1000));
    return Row{cell(real_bits(x)), cell(real_bits(x + static_cast<double>(rng(1, 99))))};
  });
  EXPECT_TRUE(trace.gives("x <= y"));
  trace.runs[0][0][1] = cell(real_bits(NAN));
  for (const Invariant& line : trace.infer({.all = true}).invariants) {
    EXPECT_EQ(print(line.expr).find('y'), std::string::npos) << print(line.expr);
  }
}

TEST(Shapes, SortedDistinctAndAgainstTheIndex) {
  EXPECT_TRUE(lists([](auto& b, Random&) { std::ranges::sort(b); }).gives("sorted(b)"));
  EXPECT_TRUE(
      lists([](auto& b, Random&) { std::ranges::sort(b, std::greater()); }).gives("descending(b)"));
  EXPECT_TRUE(lists([](auto& b, Random& rng) {
                std::iota(b.begin(), b.end(), 0);
                std::swap(b[0], b[static_cast<size_t>(rng(1, 2))]);
              }).gives("distinct(b)"));
  EXPECT_TRUE(lists([](auto& b, Random& rng) {
                std::ranges::generate(b, [&, i = 0]() mutable { return rng(0, i++); });
              }).gives("all(b[] <= index)"));
}

TEST(SequencePairs, ReverseSubsequenceSubsetAndPairwise) {
  EXPECT_TRUE(lists([](auto& b, Random&) { std::ranges::reverse(b); }).gives("reversed(b, a)"));
  EXPECT_TRUE(
      lists([](auto& b, Random&) { b = {b.begin() + 1, b.end() - 1}; }).gives("subsequence(b, a)"));
  EXPECT_TRUE(lists([](auto& b, Random&) { b = {b[2], b[0]}; }).gives("subset(b, a)"));
  EXPECT_TRUE(lists([](auto& b, Random& rng) {
                std::ranges::for_each(b, [&](int64_t& x) { x += rng(0, 9); });
              }).gives("all(a[] <= b[])"));
}

TEST(Frames, UnchangedPermutedAndExtended) {
  const std::vector<std::string> names{"a[]", "@a[]"};
  EXPECT_PRED_FORMAT2(IsSubstring, "unchanged(a[])",
                      lists([](auto&, Random&) {}, names).spec_text());
  EXPECT_TRUE(lists([](auto& a, Random&) { std::ranges::sort(a); }, names)
                  .gives("permutation(a, orig(a))"));
  EXPECT_TRUE(lists([](auto& a, Random& rng) { a.push_back(rng(0, 500)); }, names)
                  .gives("prefix(orig(a), a)"));
}

TEST(Members, AndDerivedValues) {
  const auto trace =
      [](const std::function<int64_t(const std::vector<int64_t>&, size_t, Random&)>& pick) {
        return Trace({"return", "a[]", "i"}, [&](Random& rng) {
          const std::vector<int64_t> a = rng.list(rng(3, 9), 20, 500);
          const int64_t i = rng(0, std::ssize(a) - 1);
          return Row{cell(pick(a, static_cast<size_t>(i), rng)), a, cell(i)};
        });
      };
  EXPECT_TRUE(trace([](auto& a, size_t, Random& rng) {
                return a[static_cast<size_t>(rng(0, 2))];
              }).gives("return in a"));
  EXPECT_TRUE(trace([](auto& a, size_t i, Random&) { return a[i]; }).gives("return == a[i]"));
  EXPECT_TRUE(
      trace([](auto& a, size_t, Random&) { return a.back(); }).gives("return == a[size(a) - 1]"));
  EXPECT_TRUE(trace([](auto& a, size_t, Random&) {
                return std::accumulate(a.begin(), a.end(), int64_t{0});
              }).gives("return == sum(a)"));
  EXPECT_TRUE(trace([](auto& a, size_t, Random& rng) {
                return std::ranges::max(a) + rng(0, 3);
              }).gives("all(a[] <= return)"));
}

TEST(Contents, Strings) {
  const Trace trace({"$kind", "$name", "$path", "$later"}, [](Random& rng) {
    const std::string name = "id-" + std::to_string(rng(100, 999));
    return Row{text_cell(rng(0, 1) == 0 ? "in" : "out"), text_cell(name),
               text_cell(name + "/" + std::to_string(rng(0, 999))),
               text_cell("id-" + std::to_string(rng(std::stoi(name.substr(3)), 999)))};
  });
  EXPECT_TRUE(trace.gives(R"(kind in {"in", "out"} && size(name) == 6 && printable(path))"));
  EXPECT_TRUE(trace.gives(R"(prefix("id-", name) && prefix(name, path) && name <= later)"));
}

TEST(Rules, AThresholdIsLearned) {
  const Trace trace(
      {"x", "y"},
      [](Random& rng) {
        const int64_t x = rng(0, 80);
        return Row{cell(x), cell(x > 40 ? 0 : rng(-1000, 1000))};
      },
      600);
  EXPECT_PRED_FORMAT2(IsSubstring, " x > 40 ==> y == 0\n", trace.spec_text());
}

TEST(Rules, AThresholdIsLearnedWhereverItLies) {
  Random choose(7);
  for (uint64_t seed = 1; seed <= 8; ++seed) {
    const int64_t range = choose(100, 400);
    const int64_t threshold = choose(range / 8, range - range / 8);
    const int64_t others = choose(20, 90);
    const auto make_row = [&](Random& rng) {
      const int64_t x = rng(0, range);
      return Row{cell(x), cell(x > threshold ? 0 : rng(1, others))};
    };
    EXPECT_TRUE(Trace({"x", "y"}, make_row, 3000, 1, seed)
                    .gives("x > " + std::to_string(threshold) + " ==> y == 0"));
  }
}

TEST(Rules, TwoLinesAreEnforcedHoweverOftenTheirRowsRecur) {
  constexpr int64_t distinct = 80;
  for (uint64_t seed = 1; seed <= 12; ++seed) {
    Random choose(seed);
    const int64_t first = choose(-50, 50);
    const int64_t step = choose(1, 3);
    const int64_t bend = choose(distinct / 8, distinct - distinct / 8);
    const std::array slopes{choose(1, 9), choose(10, 15) * (seed % 2 == 0 ? 1 : -1)};
    const std::array offsets{choose(-90, 90), choose(-90, 90)};
    const bool is_swapped = seed % 3 == 0;
    const auto row_at = [&](int64_t index, int64_t error) {
      const int64_t x = first + step * index;
      const size_t side = index < bend ? 0 : 1;
      const int64_t y = slopes.at(side) * x + offsets.at(side) + error;
      return is_swapped ? Row{cell(y), cell(x)} : Row{cell(x), cell(y)};
    };
    Trace trace(
        {"x", "y"}, [&](Random& rng) { return row_at(rng(0, distinct - 1), 0); }, 3000, 1, seed);
    const Spec spec = trace.infer();
    trace.runs.clear();
    for (int64_t index = 0; index < distinct; ++index) {
      trace.runs.push_back({row_at(index, 1)});
    }
    EXPECT_EQ(trace.alarms(spec, /*strict=*/false), distinct) << seed << print_spec(spec);
  }
}

TEST(Rules, ExactOnesOnSmallClustersAreEnforced) {
  for (const int64_t gap : {60, 100, 700}) {
    Trace trace({"x", "y"}, [](Random&) { return Row(); }, 0);
    for (int64_t x = 0; x < 40; ++x) {
      trace.runs.push_back({{cell(x), cell(2 * x + gap)}});
      trace.runs.push_back({{cell(x + gap), cell(9 - 3 * (x + gap))}});
    }
    const Spec spec = trace.infer();
    for (const int64_t x : {int64_t{20}, gap + 20}) {
      trace.runs = {{{cell(x), cell(x < gap ? 2 * x + gap + 1 : 10 - 3 * x)}}};
      EXPECT_EQ(trace.alarms(spec, /*strict=*/false), 1) << print_spec(spec, false);
    }
  }
}

TEST(Rules, TwoClustersGiveTwoLines) {
  const Trace trace({"x", "y"}, [](Random& rng) {
    const int64_t x = rng(0, 1) == 0 ? rng(0, 40) : rng(70, 120);
    return Row{cell(x), cell(x < 50 ? 2 * x + 1 : 500 - 3 * x)};
  });
  EXPECT_PRED_FORMAT2(IsSubstring, " x <= 40 ==> y == 2 * x + 1\n", trace.spec_text());
  EXPECT_PRED_FORMAT2(IsSubstring, " x >= 70 ==> y == 500 - 3 * x\n", trace.spec_text());
}

TEST(Rules, PredictAResultFromSeveralInputs) {
  const Trace trace(
      {"return", "a", "b", "flag"},
      [](Random& rng) {
        const std::vector<int64_t> v{rng(0, 999), rng(0, 999), rng(0, 1)};
        return Row{cell(v[0] < v[1] && v[2] == 1 ? 1 : 0), cell(v[0]), cell(v[1]), cell(v[2])};
      },
      300);
  EXPECT_TRUE(trace.gives("a < b && flag == 1 ==> return == 1"));
  EXPECT_TRUE(trace.gives("a > b ==> return == 0"));
}

} // namespace
} // namespace tacit
