// Confirms in new processes that an input makes two versions differ, shrinks it, and blames a
// function.
#pragma once

#include "compare/engine/comparison.h"
#include "fuzz/recording.h"

namespace tacit::fuzz {

struct Witness {
  std::string input;
  std::string file; ///< where it was saved, if it was
  Outcome was;
  Outcome now;
  compare::Finding finding; ///< it names no function if the old program is not instrumented
  double seconds = 0;       ///< until that cause was first found
};

/// One input's outcomes on both versions, without the parts that varied from run to run.
struct Observation {
  Outcome was;
  Outcome now;
  Channels steady;
  bool has_steady_ending = true;

  [[nodiscard]] bool differs() const { return has_steady_ending && was != now; }
};

/// Runs the input on both versions, and `repeats` more times if they seem to differ. See
/// Search::run for `worker`.
Observation observe(Search& search, const std::string& input, Channels channels, int repeats,
                    size_t worker = 0);

class Confirmer {
public:
  Confirmer(Search& search, Channels channels, bool compares_calls)
      : search_(search), settings_(search.settings()), channels_(channels),
        compares_calls_(compares_calls) {}

  void examine(const std::string& input);

  /// One for each function that is blamed.
  [[nodiscard]] const std::vector<Witness>& witnesses() const { return witnesses_; }
  /// The inputs on which a version differed from itself.
  [[nodiscard]] size_t count_unsteady() const { return unsteady_; }

private:
  [[nodiscard]] bool is_known(const Witness& witness) const;
  std::optional<Witness> confirm(const std::string& input);
  [[nodiscard]] bool differs_alike(const Witness& witness, const std::string& input) const;
  [[nodiscard]] compare::Finding blame(const Witness& witness) const;

  Search& search_;
  const Settings& settings_;
  Channels channels_;
  bool compares_calls_;
  std::vector<Witness> witnesses_;
  size_t unsteady_ = 0;
};

} // namespace tacit::fuzz
