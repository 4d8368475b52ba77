// Finds the runs of two recordings that are of the same test.
#pragma once

#include "compare/engine/survey.h"

namespace tacit::compare {

/// Each step pairs what the earlier ones left, in the order that the runs began.
class Pairing {
public:
  /// Pairs the runs with the same program and the same test, or arguments, and input.
  Pairing(const Survey& first, const Survey& second);

  /// For two versions that were built under two names.
  void ignore_programs();
  /// For those runs of the first whose arguments or input vary, as a temporary file's name does.
  void ignore_arguments(const std::function<bool(const SurveyedRun&)>& varies);
  void ignore_everything();

  using Pair = std::pair<const SurveyedRun*, const SurveyedRun*>;
  std::vector<Pair> pairs;
  std::vector<const SurveyedRun*> only_first;
  std::vector<const SurveyedRun*> only_second;

private:
  using Key = std::function<std::string(const SurveyedRun&)>;
  using Fits = std::function<bool(const SurveyedRun&, const SurveyedRun&)>;
  void pair_by(const Key& key, const Fits& fits = {});
  /// Pairs runs whose input was not seen, by the arguments that only those two gave to a function.
  void pair_by_values(const Survey& first, const Survey& second);
};

/// Equal for the runs of one test.
std::string test_key(const SurveyedRun& run);

} // namespace tacit::compare
