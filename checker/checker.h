// Enforces a spec on runs as they are read or recorded.
#pragma once

#include "checker/report/report.h"

#include <unordered_map>

namespace tacit::checker {

class Checker {
public:
  /// With `strict`, lines that were only observed are enforced too.
  Checker(const spec::Spec& spec, bool strict);

  void list_tested_lines() { lists_tested_ = true; }

  /// Omits the variables that no line needs: see trace::Choose.
  void choose(trace::FunctionSchema& schema);
  trace::MakeConsumer consumer();
  /// The first violation of a run that is finished, as a report prints it. Empty if there is none.
  std::string verdict_on(const trace::Run& run);
  /// Call it after the last run.
  Report report();
  [[nodiscard]] const spec::Matcher& matcher() const { return matcher_; }

private:
  class RunChecker;

  [[nodiscard]] bool tests(const spec::BoundLine& line) const;
  [[nodiscard]] bool may_refuse(const trace::Point& point) const;

  /// What is done with each block of one point.
  struct PointPlan {
    std::span<const spec::BoundLine> lines;
    std::vector<size_t> columns_read;
    bool is_related;
  };
  const PointPlan& plan_at(const trace::PointPtr& point);

  const spec::Spec& spec_;
  bool strict_;
  bool lists_tested_ = false;
  spec::Matcher matcher_;
  spec::Matcher scout_; ///< for `choose`, so that the other sees only the points that are reached
  std::set<std::string, std::less<>> related_;  ///< the functions that relations speak of
  std::set<std::string, std::less<>> refusing_; ///< those that `unusable_without` speaks of
  std::set<std::string> checked_types_;
  std::set<std::string> ordered_types_;
  std::mutex plans_mutex_;
  std::unordered_map<uint64_t, PointPlan> plans_; ///< by the point's identity
  std::mutex mutex_;
  Report report_;
  analysis::Coverage coverage_;
};

} // namespace tacit::checker
