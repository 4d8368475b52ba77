// One thread of a coverage-guided search. It runs the seeds, and then mutants of the sequences that
// covered something new.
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
  /// `old` is null if there is only one version. Otherwise it is the reference for validity.
  Explorer(Exploration& shared, Runner& now, Runner* old, uint64_t seed);

  struct Step {
    Sequence sequence; ///< with its observers
    Outcome was;
    Outcome now;
  };
  /// Runs the next sequence. Returns nothing if it fails on the reference version.
  std::optional<Step> step();

  /// Runs the sequence with some observers appended, other than `avoided`.
  Step observe(Sequence sequence, uint32_t avoided);

  [[nodiscard]] bool is_noisy(uint32_t operation) const {
    return operation_stats_[operation].is_noisy;
  }
  /// For each block of the new version, whether a sequence that ended well has run it.
  [[nodiscard]] const std::vector<bool>& covered() const { return covered_; }

private:
  Sequence next_sequence();
  /// Appends observers, and returns how many calls come before them. Returns nothing if the
  /// sequence is not worth running.
  std::optional<size_t> prepare(Sequence& sequence);
  void drop_risky_calls(Sequence& sequence, const Sequence& parent);
  /// Returns whether the old version ran it too.
  bool run(Step& step);
  /// Keeps a time budget: small sequences add to `credit`, and large ones spend it.
  void charge_time(const Step& step, int64_t& credit);
  [[nodiscard]] std::chrono::milliseconds time_limit(const Sequence& sequence) const;
  [[nodiscard]] bool is_slower(const Step& step) const;
  void build_on(const Step& step, size_t own_calls, bool has_run_old, bool has_new_call);
  void keep(const Step& step, size_t own_calls, const fuzz::Feedback::Novelty& novelty);
  void plan_allocation_failures(const Step& step, size_t count);
  void plan_truncations(const Step& step, size_t count);
  void plan_loop_counts(const Step& step, size_t count);
  [[nodiscard]] bool repeats_edit() const;
  void plan_growth(Sequence sequence, const Outcome& was);
  std::optional<Step> follow_up();
  void note_coverage();

  Exploration& shared_;
  Runner& now_;
  Runner* old_;
  Random rng_;
  Generator generator_;
  fuzz::Feedback feedback_;
  std::vector<bool> covered_;
  std::vector<OperationStats> operation_stats_;
  std::vector<uint32_t> focus_;
  std::vector<Sequence> follow_ups_; ///< variants of earlier steps, to be run without mutation
  std::optional<Sequence> growing_;  ///< a sequence that is doubled after each run
  uint64_t steps_ = 0;
  uint64_t usual_microseconds_ = 200; ///< a running estimate of the median
  /// The microseconds left for large sequences: for those that mutation makes, and for those that
  /// are doubled.
  int64_t edit_credit_ = 0;
  int64_t growth_credit_ = 0;
};

} // namespace tacit::api
