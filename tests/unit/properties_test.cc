#include "base/binomial.h"
#include "base/kernels.h"
#include "inference/select/calibration.h"
#include "tests/unit/tables.h"

#include <cmath>
#include <numeric>

namespace tacit {
namespace {

/// Rows of a made-up function, with rare exceptions to most of its patterns.
Row awkward_row(Random& rng) {
  const auto rarely = [&] { return rng(0, 2500) == 0 ? rng(1, 3) : 0; };
  const int64_t n = rng(0, 60);
  const int64_t x = rng(-20, 4000);
  std::vector<int64_t> a = rng.list(rng(0, 5), -3, 90);
  std::ranges::sort(a);
  std::vector<int64_t> after = a;
  if (rarely() > 0) {
    std::ranges::reverse(after);
  }
  return {cell(x < 0 ? -1 - rarely() : 4 * x + n + rarely()),
          cell(x),
          cell(n + (x < 0 ? 0 : 1) + rarely()),
          cell(n),
          after,
          a,
          rng(0, 9) == 0 ? Cell() : cell(2 * n + rarely()),
          cell(rarely() > 0 ? 0 : rng(1, 99)),
          cell(real_bits(rarely() == 1 ? NAN : static_cast<double>(x) / 3)),
          cell(rng(0, 1) == 0 ? -rng(1, 9) : n)};
}

const std::vector<std::string> awkward{"return", "x", "n",  "@n", "a[]",
                                       "@a[]",   "m", "&p", "~r", "+u"};

TEST(Inference, EveryTrainingRunPassesItsSpec) {
  for (uint64_t seed = 1; seed <= 6; ++seed) {
    // The long runs are thinned to their witnesses.
    const Trace trace(awkward, awkward_row, seed % 2 == 0 ? 3 : 40, seed % 2 == 0 ? 3000 : 10,
                      seed);
    for (const bool all : {false, true}) {
      const Spec spec = trace.infer({.all = all});
      ASSERT_GT(spec.invariants.size(), 3U);
      EXPECT_EQ(trace.alarms(spec, true), 0U) << "seed " << seed;
    }
  }
}

TEST(Inference, DoesNotDependOnTheOrderOfRunsOrSamples) {
  Trace trace(awkward, awkward_row, 30, 20);
  const std::string text = print_spec(trace.infer());
  std::ranges::reverse(trace.runs);
  std::ranges::for_each(trace.runs, std::ranges::reverse);
  EXPECT_EQ(print_spec(trace.infer()), text);
}

TEST(Inference, IdenticalRunsAreOneWitness) {
  Trace trace(awkward, awkward_row, 1, 20);
  trace.runs.resize(50, trace.runs[0]);
  EXPECT_EQ(trace.infer().runs, 1U);
  EXPECT_FALSE(trace.infer().false_alarms.has_value());
}

TEST(Inference, FindsNoRelationBetweenIndependentColumns) {
  for (uint64_t seed = 1; seed <= 12; ++seed) {
    const Trace trace(
        {"a", "b", "c", "d", "e", "f", "~g"},
        [](Random& rng) {
          return Row{cell(rng(0, 1000)),
                     cell(rng(0, 1000)),
                     cell(rng(0, 9)),
                     cell(rng(0, 1)),
                     cell(rng(-50, 50)),
                     cell(rng(3, 12)),
                     cell(real_bits(static_cast<double>(rng(0, 9999)) / 100))};
        },
        std::array<size_t, 3>{15, 100, 600}.at(seed % 3), 1, seed);
    for (const Invariant& line : trace.infer().invariants) {
      EXPECT_EQ(columns_of(line.expr).size(), 1U) << "seed " << seed << ": " << print(line.expr);
    }
  }
}

TEST(Oracle, KeepsItsBudgetOnNewRuns) {
  constexpr double budget = 0.05;
  constexpr size_t trials = 8;
  constexpr size_t runs = 100;
  size_t alarms = 0;

  const Trace fresh(awkward, awkward_row, runs, 12, 99);
  for (uint64_t seed = 1; seed <= trials; ++seed) {
    const Spec spec = Trace(awkward, awkward_row, runs, 12, seed).infer({.false_alarms = budget});
    alarms += fresh.alarms(spec, false);
    EXPECT_GT(std::ranges::count_if(spec.invariants, &Invariant::enforced), 3);
  }
  EXPECT_GT(chance_of_at_least(alarms, trials * runs, budget), 0.001);
}

TEST(Oracle, TakesTheScoreOfTheRightRank) {
  std::vector<double> alarms(99);
  std::iota(alarms.begin(), alarms.end(), 1);
  EXPECT_EQ(calibrate(alarms, 0.05).threshold, 95);
  EXPECT_EQ(calibrate(alarms, 0.05).runs_needed, 0U);
  EXPECT_EQ(calibrate(alarms, 0.001).threshold, 99);
  EXPECT_EQ(calibrate(alarms, 0.001).runs_needed, 999U);
  EXPECT_NEAR(upper_bound_on_rate(0, 100), 0.0295, 1e-4);
}

TEST(Oracle, ALineThatBrokeInAFoldOutweighsItsEqualsFromAllRuns) {
  // With 20 runs, a line that held in all 18 outside a fold compares with one that held in all 20.
  std::vector<double> alarms(20);
  alarms[3] = as_from_all_runs(18, 3, 20);
  EXPECT_GE(calibrate(alarms, 0.05).threshold, 20);
  EXPECT_NEAR(alarms[3], 20, 1e-6);
  EXPECT_NEAR(as_from_all_runs(22, 0, 25), 25, 1e-6);
  EXPECT_NEAR(as_from_all_runs(23, 7, 25), 25, 1e-6);
  EXPECT_EQ(as_from_all_runs(0, 3, 20), 0);
}

TEST(Kernels, AgreeWithPlainLoops) {
  Random rng(1);
  for (int64_t size = 0; size < 70; ++size) {
    const std::vector<int64_t> a = rng.list(size, -40, 40);
    const std::vector<int64_t> b = rng.list(size, -40, 40);
    std::vector<uint8_t> present;
    PairScan expected;
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < a.size(); ++i) {
      if (present.emplace_back(rng(0, 1)) != 0) {
        least = std::min(least, a[i]);
        expected.difference.least = std::min(expected.difference.least, a[i] - b[i]);
        expected.sum.greatest = std::max(expected.sum.greatest, a[i] + b[i]);
        expected.any_equal = expected.any_equal || a[i] == b[i];
      }
    }
    const PairScan scan = scan_pair(a, present.data(), b.data(), present.data());
    EXPECT_EQ(scan_extremes(a, present.data()).least, least);
    EXPECT_EQ(std::tie(scan.difference.least, scan.sum.greatest, scan.any_equal),
              std::tie(expected.difference.least, expected.sum.greatest, expected.any_equal));
  }
}

} // namespace
} // namespace tacit
