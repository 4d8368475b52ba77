// One thread of a search. It runs the seeds, and then edits of whatever has covered something new.
#pragma once

#include "api/driver/runner.h"
#include "api/search/corpus.h"
#include "fuzz/engine/feedback.h"

#include <atomic>

namespace tacit::api {

/// What the threads of a search share.
struct Exploration {
  const Library& library;
  const Grammar& grammar;
  const Vocabulary& vocabulary;
  std::span<const Sequence> seeds;
  Corpus corpus{library.interface.operations.size()};
  bool is_blind = false; ///< it ignores the seeds, the coverage and the edit
  std::atomic<size_t> next_seed = 0;
  std::atomic<uint64_t> tried = 0;
};

class Explorer {
public:
  /// `old` is null if there is only one version. Otherwise it is the judge of validity.
  Explorer(Exploration& shared, Runner& now, Runner* old, uint64_t seed);

  struct Step {
    Sequence sequence; ///< with its observers
    Outcome was;
    Outcome now;
  };
  /// Returns nothing if the judge fails on the sequence.
  std::optional<Step> step();

  /// Runs the sequence with some observers, other than that one.
  Step observe(Sequence sequence, uint32_t avoided);

  [[nodiscard]] bool is_noisy(uint32_t operation) const { return reputations_[operation].is_noisy; }
  /// For each block of the new version, whether a sequence that ended well has run it.
  [[nodiscard]] const std::vector<bool>& covered() const { return covered_; }

private:
  Sequence next_sequence();
  /// Returns how many of its calls come before the observers. Nothing if it is not worth a run.
  std::optional<size_t> prepare(Sequence& sequence);
  void drop_risky_calls(Sequence& sequence, const Sequence& parent);
  /// Returns whether the old version ran it too.
  bool run(Step& step);
  /// Small sequences earn the time that large ones spend.
  void account_for(const Step& step, int64_t& credit);
  [[nodiscard]] std::chrono::milliseconds time_limit(const Sequence& sequence) const;
  [[nodiscard]] bool is_slower(const Step& step) const;
  void build_on(const Step& step, size_t own_calls, bool has_run_old, bool has_new_call);
  void keep(const Step& step, size_t own_calls, const fuzz::Feedback::Signs& signs);
  void plan_failures(const Step& step, size_t count);
  void plan_cuts(const Step& step, size_t count);
  void plan_laps(const Step& step, size_t count);
  [[nodiscard]] bool repeats_edit() const;
  void plan_growth(Sequence sequence, const Outcome& was);
  std::optional<Step> follow_up();
  void note_coverage();

  Exploration& shared_;
  Runner& now_;
  Runner* old_;
  Dice dice_;
  Generator generator_;
  fuzz::Feedback feedback_;
  std::vector<bool> covered_;
  std::vector<Reputation> reputations_;
  std::vector<uint32_t> focus_;
  std::vector<Sequence> follow_ups_; ///< variants of earlier steps, which run as they are
  std::optional<Sequence> growing_;  ///< one that is doubled again after each run
  uint64_t steps_ = 0;
  uint64_t usual_microseconds_ = 200; ///< it tends to the median
  /// The microseconds that large sequences may take: those that edits make, and those that grow.
  int64_t edit_credit_ = 0;
  int64_t growth_credit_ = 0;
};

} // namespace tacit::api
