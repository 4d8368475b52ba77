// Which tests to leave a variable out of, once it has been found unsteady (analysis/steadiness.h).
#pragma once

#include "compare/engine/correspondence.h"
#include "spec/file/spec.h"

namespace tacit::compare {

struct Noise {
  std::set<VariableKey> variables;
  bool in_output = false;
  bool in_ending = false;
  bool in_calls = false;   ///< how often functions were called
  bool in_command = false; ///< its arguments or its input

  [[nodiscard]] bool is_silent() const {
    return variables.empty() && !in_output && !in_ending && !in_calls;
  }
};

/// One test that draws random numbers must not hide a variable from all the others. So a variable
/// is left out of the tests in which it was seen to vary, and out of all if those are many.
class NoiseFinder {
public:
  /// `again` is a second recording, or null. Repeats of a run within `before` count too.
  NoiseFinder(const Survey& before, const Survey* again, std::span<const spec::Unsteady> known);

  [[nodiscard]] Noise noise_in(const SurveyedRun& run) const;
  [[nodiscard]] size_t count_variables() const { return votes_.size(); }

private:
  struct Votes {
    size_t varied = 0;
    size_t seen = 0;
  };
  void add(const SurveyedRun& run, const Survey& other, const SurveyedRun& repeat);

  std::map<std::string, Noise> by_test_;
  std::map<VariableKey, Votes> votes_;
  std::set<VariableKey> everywhere_;
  const Survey& before_;
};

} // namespace tacit::compare
