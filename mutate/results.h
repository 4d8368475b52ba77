// The result of each mutant. They are stored in a file, so that work can resume and shards can be
// merged.
#pragma once

#include "mutate/mutant_coverage.h"
#include "mutate/test_inputs.h"
#include "spec/file/spec.h"

#include <map>

namespace tacit::mutate {

enum class Effect : uint8_t {
  unreached, ///< it infects no test that can be repeated
  none,
  output,
  status, ///< a test ended differently
  hang,
};

struct Result {
  Mutant mutant; ///< without its tests
  Effect effect = Effect::none;
  std::vector<std::string> lines; ///< the ids of the lines that it broke, enforced or not

  /// One mutant in five is held out from ranking the lines, so that it can measure that ranking
  /// fairly.
  [[nodiscard]] bool is_held_out() const { return mutant.id % 5 == 0; }
};

struct Results {
  std::string key; ///< a digest of the code, the command and the spec's lines
  uint64_t all_mutants = 0;
  uint64_t exempt_mutants = 0; ///< which are not among all_mutants
  TestInputs inputs;
  /// Whether the command fails when only a test's output changes. Unknown until a mutant has
  /// changed one.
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
