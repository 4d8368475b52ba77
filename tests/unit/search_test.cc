// The search at one point: which candidates survive, how well they are supported, and what
// cross-validation reports.
#include "inference/search/growth.h"
#include "inference/search/search.h"
#include "spec/expr/parser.h"
#include "tests/unit/tables.h"

namespace tacit {
namespace {

/// The samples of a trace's one point, as the search is given them.
class Searched {
public:
  explicit Searched(const Trace& trace) {
    trace.read(evidence_.consumer());
    samples = gather(evidence_.places().at(place_of(*trace.point)), evidence_.runs());
  }

  [[nodiscard]] PointFindings findings() const {
    const ProgramFacts facts = program_facts_of(evidence_);
    return search(samples, {.program_facts = facts});
  }
  [[nodiscard]] Expr bound(std::string_view text) const {
    return bind_condition(parse_expr(text), *samples.point);
  }
  /// Runs are numbered by their contents, so this finds those with a row that breaks the claim.
  [[nodiscard]] std::vector<uint32_t> runs_breaking(std::string_view text) const {
    const std::vector<Truth> truths = evaluate_condition(bound(text), samples.block);
    std::vector<uint32_t> runs;
    for (const Samples::Visit& visit : samples.visits) {
      if (std::ranges::any_of(visit.rows,
                              [&](uint32_t row) { return truths[row] == Truth::violated; })) {
        runs.push_back(visit.run);
      }
    }
    return runs;
  }

  Samples samples;

private:
  Evidence evidence_;
};

constexpr std::string_view law = "return == 3 * x + y";

/// Runs in which `law` holds, except in the first `outliers` of them.
Trace linear_trace(size_t runs, size_t outliers = 0, uint64_t seed = 1) {
  const auto make_row = [](Random& rng) {
    const int64_t x = rng(-500, 500);
    const int64_t y = rng(-500, 500);
    return Row{cell(x), cell(y), cell(3 * x + y)};
  };
  Trace trace({"x", "y", "return"}, make_row, runs, 2, seed);
  for (size_t run = 0; run < outliers; ++run) {
    trace.runs[run][0] = {cell(std::ssize(trace.runs) - static_cast<int64_t>(run)), cell(1),
                          cell(7)};
  }
  return trace;
}

bool has_equation(const PointFindings& found) {
  return std::ranges::any_of(found.findings, [](const Finding& each) {
    return each.topic == Topic::equation && each.expr->op != Op::implies;
  });
}

std::vector<uint32_t> alarms_on_equations(const PointFindings& found) {
  std::vector<uint32_t> runs;
  for (const Alarm& alarm : found.alarms) {
    if (alarm.kind.topic == Topic::equation && alarm.kind.source == PremiseSource::none) {
      runs.push_back(alarm.run);
    }
  }
  return runs;
}

TEST(Search, NoRowBreaksAFindingAndItsSupportIsWhatTestedIt) {
  const auto make_row = [](Random& rng) {
    const int64_t n = rng(-3, 9);
    const std::vector<int64_t> items = rng.list(rng(0, 5), 0, 20);
    return Row{cell(n), rng(0, 9) == 0 ? Cell() : Cell(items),
               cell(n < 0 ? -1 : n + std::ssize(items))};
  };
  for (uint64_t seed = 1; seed <= 5; ++seed) {
    const Searched searched(Trace({"n", "a[]", "return"}, make_row, 60, 3, seed));
    const PointFindings found = searched.findings();
    ASSERT_FALSE(found.findings.empty());
    for (const Finding& finding : found.findings) {
      const std::vector<Truth> truths = evaluate_condition(finding.expr, searched.samples.block);
      uint64_t tested = 0;
      for (size_t row = 0; row < truths.size(); ++row) {
        tested += truths[row] == Truth::held ? searched.samples.counts[row] : 0;
      }
      EXPECT_EQ(count_truths(truths).violated, 0) << print(finding.expr);
      EXPECT_EQ(finding.support.samples, tested) << print(finding.expr);
    }
  }
}

TEST(Search, AnEquationThatAlwaysHoldsIsFoundAndRaisesNoAlarm) {
  const PointFindings found = Searched(linear_trace(100)).findings();
  EXPECT_TRUE(has_equation(found));
  EXPECT_EQ(alarms_on_equations(found), std::vector<uint32_t>());
}

TEST(Search, IndependentValuesGiveNoEquation) {
  const auto make_row = [](Random& rng) {
    return Row{cell(rng(-500, 500)), cell(rng(-500, 500)), cell(rng(-500, 500))};
  };
  for (uint64_t seed = 1; seed <= 5; ++seed) {
    const Trace noise({"x", "y", "return"}, make_row, 100, 2, seed);
    EXPECT_FALSE(has_equation(Searched(noise).findings())) << seed;
  }
}

TEST(Search, TheOneRunThatRefutesALineIsAFalseAlarmForTheOthers) {
  const Searched searched(linear_trace(100, /*outliers=*/1));
  const PointFindings found = searched.findings();
  EXPECT_FALSE(has_equation(found));
  ASSERT_EQ(searched.runs_breaking(law).size(), 1);
  EXPECT_EQ(alarms_on_equations(found), searched.runs_breaking(law));
}

TEST(Search, ALineThatSeveralFoldsRefuteIsNeverLearnedAndRaisesNoAlarm) {
  // A fold has ten of these runs, so eleven cannot all be in one.
  const Searched searched(linear_trace(100, /*outliers=*/11));
  EXPECT_EQ(alarms_on_equations(searched.findings()), std::vector<uint32_t>());
  EXPECT_FALSE(CandidateTester(searched.samples).refuting_runs({.claim = searched.bound(law)}));
}

TEST(Search, APremiseSparesTheRowsThatDoNotMeetIt) {
  const Searched searched(linear_trace(100, /*outliers=*/1));
  CandidateTester tester(searched.samples);
  Candidate candidate{.claim = searched.bound(law)};
  EXPECT_EQ(tester.refuting_runs(candidate), searched.runs_breaking(law));
  candidate.premise = searched.bound("x < 0");
  EXPECT_EQ(tester.refuting_runs(candidate), std::vector<uint32_t>());
}

TEST(Search, SupportGrowsWithRunsAndShrinksWithTheCostOfTheSearch) {
  const auto support = [](size_t runs, double search_cost) {
    const Searched searched(linear_trace(runs));
    return CandidateTester(searched.samples)
        .support({.claim = searched.bound(law), .surprise = 0.1, .search_cost = search_cost},
                 Training::without(no_fold, searched.samples));
  };
  EXPECT_TRUE(support(5, 0).is_chance);
  EXPECT_FALSE(support(50, 0).is_chance);
  EXPECT_GT(support(100, 0).strength, support(50, 0).strength);
  EXPECT_LT(support(100, 5).strength, support(100, 0).strength);
  EXPECT_TRUE(support(100, 20).is_chance);
}

TEST(Search, ALineWhoseHardCaseNoRunMetIsChance) {
  const Searched searched(linear_trace(100));
  CandidateTester tester(searched.samples);
  const Training all = Training::without(no_fold, searched.samples);
  Candidate bound{.claim = searched.bound("x < 1000"), .surprise = 1};
  bound.hard_cases = {searched.bound("x > 0")};
  EXPECT_FALSE(tester.support(bound, all).is_chance);
  bound.hard_cases = {searched.bound("x > 900")};
  EXPECT_TRUE(tester.support(bound, all).is_chance);
}

TEST(Search, EachRunIsHeldOutByExactlyOneFold) {
  const Searched searched(linear_trace(37));
  std::vector<size_t> trained(37);
  for (size_t fold = 0; fold < fold_count; ++fold) {
    for (const Samples::Visit* visit : Training::without(fold, searched.samples).visits) {
      ++trained.at(visit->run);
    }
  }
  EXPECT_EQ(trained, std::vector(37, fold_count - 1));
}

TEST(Search, GrowthKeepsWhatTheLargerRunsDoNotRefute) {
  // Run n counts from 0 to n, so a longer run has larger values.
  Trace trace({"x", "return"}, [](Random& /*rng*/) { return Row(); }, 30, 0);
  for (int64_t run = 0; run < 30; ++run) {
    for (int64_t x = 0; x <= run; ++x) {
      trace.runs[run].push_back({cell(x), cell(2 * x)});
    }
  }
  const Searched searched(trace);
  std::vector<uint64_t> sizes(30);
  for (const Samples::Visit& visit : searched.samples.visits) {
    sizes.at(visit.run) = visit.rows.size();
  }
  const Training all = Training::without(no_fold, searched.samples);
  const Training smaller = smaller_runs(all, sizes, searched.samples.block.rows());
  const Candidate doubled{.claim = searched.bound("return == 2 * x"), .surprise = 1};
  const Candidate capped{.claim = searched.bound("x < 20"), .surprise = 1};
  CandidateTester tester(searched.samples);
  ASSERT_EQ(tester.rows_breaking(capped).common(smaller.rows), 0);

  const Growth growth({doubled, capped}, tester, smaller, all);
  EXPECT_TRUE(growth.has_found(doubled));
  EXPECT_FALSE(growth.has_found(capped));
  EXPECT_TRUE(growth.casts_doubt_on({.claim = searched.bound("x < 30")}, tester, all));
  EXPECT_FALSE(growth.casts_doubt_on({.claim = searched.bound("return < 60")}, tester, all));
}

} // namespace
} // namespace tacit
