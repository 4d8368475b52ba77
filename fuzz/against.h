// Seeks inputs on which two versions of a program differ, and one for each cause.
#pragma once

#include "fuzz/judge.h"

namespace tacit::fuzz {

struct Differences {
  std::vector<Witness> witnesses;
  std::vector<Failure> failures; ///< in both versions alike
  uint64_t tried = 0;
  size_t unsteady = 0; ///< inputs on which a version differs from itself
  double seconds = 0;
  /// The inputs on which the results of calls were compared: see fuzz/calls.h.
  std::optional<uint64_t> calls_compared;
  bool compares_files = true; ///< not if they vary from run to run
  /// Why the search does not speak for the versions being the same, if it does not. Without a
  /// witness, that is an error.
  std::string incomplete;
};

struct Tactics {
  bool stops_at_first = false;
  bool is_guided = true;
};

Differences seek_differences(const Settings& settings, const base::Deadline& deadline,
                             Tactics tactics);

std::string print_differences(const Differences& found);
std::string print_differences_as_json(const Differences& found);
std::string print_failures(const std::vector<Failure>& failures);
/// In quotes, and cut short if it is long.
std::string print_input(std::string_view input);

} // namespace tacit::fuzz
