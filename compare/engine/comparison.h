// Compares two versions by the traces of their tests, and groups the differences by their cause.
#pragma once

#include "compare/engine/examples.h"
#include "trace/model/schema.h"

namespace tacit::compare {

/// Stands for a function where only the way that a run ended differs.
inline constexpr std::string_view exit_status_name = "exit-status";

enum class Reach : uint8_t {
  outward, ///< code that is not instrumented could see it
  inner,   ///< some function's results changed
  detour,  ///< only the calls that lead to the results did
};

/// Source that shows a finding.
struct GeneratedTest {
  std::string file;
  std::string source;         ///< it passes on the base, and fails on the change
  std::string updated_source; ///< with the new values, if there is such a test
  size_t calls = 0;
  bool is_kept = false; ///< in that file, and the updated one beside it with `.new` added
};

/// The runs whose differences begin in one function, and reach equally far.
struct Finding {
  Reach reach = Reach::outward;
  Example cause; ///< of no function if only the way that a run ended differs
  std::optional<bool> is_edited;
  bool is_accepted = false;
  bool is_crash = false;                ///< or a hang, which no acceptance covers
  std::vector<std::string> runs;        ///< the example's is first
  std::vector<std::string> spread;      ///< the other functions whose results changed
  std::optional<Example> effect;        ///< what got out, in the example's run
  std::string ending;                   ///< "exited with 1, and used to have exited with 0"
  std::vector<std::string> suspects;    ///< the other edited functions that ran there
  std::vector<std::string> edited_data; ///< the tables, constants and fields that it uses
  std::optional<GeneratedTest> test;
};

/// A function that is new or edited.
struct Untested {
  std::string function;
  std::string file;
  int line = 0;
  bool was_reached = false; ///< if so, no test told its results from the old ones
};

struct Comparison {
  std::vector<Finding> findings; ///< the gravest first
  std::vector<Untested> untested;
  std::vector<std::string> new_runs;
  std::vector<std::string> removed_runs;
  size_t pairs = 0;
  size_t common_functions = 0;
  size_t unsteady_variables = 0;
  size_t unsteady_outputs = 0;
  std::vector<trace::Loss> losses;
  std::set<std::string> signatures;  ///< of the causes and of the edited functions
  std::vector<size_t> differing;     ///< the new runs that differ, by their place among the sources
  std::vector<size_t> training_runs; ///< likewise, the old runs to learn about those functions from

  [[nodiscard]] size_t runs_reaching(Reach reach) const;
};

struct CompareSettings {
  const trace::Sources* again = nullptr; ///< a second recording of the old version
  std::span<const spec::Unsteady> unsteady;
  bool ignores_programs = false; ///< the versions may have been built under two names
  std::function<bool(std::string_view)> accepts = [](std::string_view /*function*/) {
    return false;
  };
};

Comparison compare_traces(const trace::Sources& before, const trace::Sources& after,
                          const CompareSettings& settings);

/// What to record for a comparison: see trace::Choose.
void drop_unlikely_spares(trace::FunctionSchema& schema);

} // namespace tacit::compare
