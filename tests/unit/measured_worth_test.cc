#include "inference/select/measured_worth.h"

#include "spec/file/spec_file.h"

#include <gtest/gtest.h>

namespace tacit {
namespace {

/// Of five lines, only the first is enforced. With no record of risks, each costs 1% in 100 runs.
class MeasuredWorth : public testing::Test {
protected:
  MeasuredWorth() {
    for (const spec::Invariant& line : previous_.invariants) {
      points_[line.place].findings.push_back({.expr = line.expr});
    }
    points_.begin()->second.findings[0].enforced = true;
  }

  void add_faults(size_t count, const std::vector<size_t>& lines) {
    spec::Fault fault;
    for (const size_t line : lines) {
      fault.lines.push_back(previous_.invariants[line].id());
    }
    previous_.faults.insert(previous_.faults.end(), count, fault);
  }

  double spend(double spare) {
    return enforce_mutant_killers(points_, previous_, inference::Risks(), 100, spare);
  }

  [[nodiscard]] std::string enforced() const {
    std::string marks;
    for (const auto& [place, point] : points_) {
      for (const inference::Finding& finding : point.findings) {
        marks += finding.enforced ? '+' : '-';
      }
    }
    return marks;
  }

private:
  spec::Spec previous_ =
      spec::parse_spec("tacit 2\nfunction f(a, b, c, d)\n  requires a > 0\n  requires b > 0\n"
                       "  requires c > 0\n  requires d > 0\nfunction g(c)\n  requires c > 0\n",
                       "old");
  inference::Points points_;
};

TEST_F(MeasuredWorth, BuysTheLineThatCatchesMostOfWhatIsMissed) {
  add_faults(9, {0, 1});
  add_faults(3, {2});
  add_faults(2, {3});
  EXPECT_DOUBLE_EQ(spend(0.015), 0.01);
  EXPECT_EQ(enforced(), "+-+--");
}

TEST_F(MeasuredWorth, DoesNotPayTwiceForOneFault) {
  add_faults(3, {1, 2});
  add_faults(1, {2});
  add_faults(1, {3});
  EXPECT_DOUBLE_EQ(spend(1), 0.02);
  EXPECT_EQ(enforced(), "+-++-");
}

TEST_F(MeasuredWorth, BuysNothingWithoutBudget) {
  add_faults(5, {1});
  EXPECT_DOUBLE_EQ(spend(0), 0);
  EXPECT_EQ(enforced(), "+----");
}

} // namespace
} // namespace tacit
