// What became of each mutant. The file of these lets work resume, and shards be merged.
#pragma once

#include "mutate/census.h"
#include "mutate/test_inputs.h"
#include "spec/file/spec.h"

#include <map>

namespace tacit::mutate {

enum class Effect : uint8_t {
  unreached, ///< no test that can be repeated would run differently
  none,
  output,
  status, ///< a test ended otherwise
  hang,
};

struct Result {
  Mutant mutant; ///< without its tests
  Effect effect = Effect::none;
  std::vector<std::string> lines; ///< the ids of those that it broke, enforced or not

  /// One in five guides no ranking, so that the figures for that are fair.
  [[nodiscard]] bool is_held_out() const { return mutant.id % 5 == 0; }
};

struct Results {
  std::string key; ///< of the code, the command and the spec's lines
  uint64_t all_mutants = 0;
  uint64_t exempt_mutants = 0; ///< which are not among all_mutants
  TestInputs inputs;
  /// Whether the command fails when only a test's output changes. Unknown until one has.
  std::optional<bool> output_counts;
  std::map<uint64_t, Result> by_id;

  [[nodiscard]] bool is_caught_by_tests(const Result& result) const {
    return result.effect > Effect::output ||
           (result.effect == Effect::output && output_counts.value_or(false));
  }
};

std::string print_results(const Results& results);
/// `path` is for messages.
Results parse_results(std::string_view text, const std::string& path);

/// Replaces what the spec says of these mutants, or of all if the results are `complete`.
void store_faults(const Results& results, bool complete, spec::Spec& spec);

} // namespace tacit::mutate
