// Differential fuzzing: seeks inputs on which two versions of a program differ, and keeps one for
// each cause.
#pragma once

#include "fuzz/confirmation.h"

namespace tacit::fuzz {

struct Differences {
  std::vector<Witness> witnesses;
  std::vector<Failure> failures; ///< those that both versions have
  uint64_t tried = 0;
  size_t unsteady = 0; ///< inputs on which a version differs from itself
  double seconds = 0;
  /// How many inputs had the results of their calls compared: see fuzz/calls.h.
  std::optional<uint64_t> calls_compared;
  bool compares_files = true; ///< false if the files vary from run to run
  /// If not empty, why the search is no evidence that the versions are the same. That is an error
  /// unless there is a witness.
  std::string incomplete;
};

struct DifferentialOptions {
  bool stops_at_first = false;
  bool is_guided = true;
};

Differences seek_differences(const Settings& settings, const base::Deadline& deadline,
                             DifferentialOptions search_options);

std::string print_differences(const Differences& found);
std::string print_differences_as_json(const Differences& found);
std::string print_failures(const std::vector<Failure>& failures);
/// In quotes, and cut short if it is long.
std::string print_input(std::string_view input);

} // namespace tacit::fuzz
