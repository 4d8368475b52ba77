// The examples come first, each in new processes. They show what there is to compare. Then the
// engine's workers make inputs, and pass on those that seem to differ to be confirmed.
#include "fuzz/differential.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "fuzz/calls.h"

#include <fmt/core.h>

#include <atomic>
#include <thread>
#include <utility>

namespace tacit::fuzz {

using namespace base;

namespace {

/// After an interruption, the inputs that were not run are missing.
std::vector<Observation> observe_all(Search& search, const Inputs& inputs) {
  std::vector<Observation> seen(inputs.size());
  std::atomic<size_t> next = 0;
  parallel_for(thread_count(), [&](size_t worker) {
    for (size_t i = 0; !Deadline::was_interrupted() && (i = next++) < inputs.size();) {
      seen[i] = observe(search, inputs[i], {}, 1, worker);
    }
  });
  seen.resize(std::min(next.load(), inputs.size()));
  return seen;
}

/// A channel that varies on most examples would make a suspect of every input.
Channels steady_channels(const std::vector<Observation>& examples) {
  const auto is_mostly = [&](bool Channels::* channel) {
    return 2 * std::ranges::count_if(
                   examples, [&](const Observation& each) { return each.steady.*channel; }) >=
           std::ssize(examples);
  };
  return {.output = is_mostly(&Channels::output), .files = is_mostly(&Channels::files)};
}

/// The outcomes of those that ended well, each once if they are all alike.
std::vector<Outcome> good_outcomes(const std::vector<Observation>& seen, Channels channels) {
  std::vector<Outcome> outcomes;
  for (const Observation& each : seen) {
    if (each.now.ended_well()) {
      outcomes.push_back(each.now);
      outcomes.back().keep_only(channels);
    }
  }
  outcomes.erase(std::unique(outcomes.begin(), outcomes.end()), outcomes.end());
  return outcomes;
}

/// Whether the program's output reveals nothing about its input.
bool is_silent(Search& search, std::vector<Observation> seen, Channels channels) {
  constexpr size_t edits = 20;
  const std::vector<Outcome> outcomes = good_outcomes(seen, channels);
  if (outcomes.size() != 1 || !outcomes[0].output.empty() || !outcomes[0].files.empty()) {
    return false;
  }
  // It may answer through its exit status, and the examples may all be valid.
  std::ranges::move(observe_all(search, search.draw_edits(edits)), std::back_inserter(seen));
  return good_outcomes(seen, channels).size() == 1;
}

class DifferenceSearch {
public:
  DifferenceSearch(const Settings& settings, const Deadline& deadline,
                   DifferentialOptions search_options)
      : search_(settings, deadline), deadline_(deadline), search_options_(search_options) {}

  Differences run() {
    Inputs examples = search_.seeds();
    examples.emplace_back(); // the engine starts with the empty input too
    search_.settings().progress("running the examples");
    const std::vector<Observation> seen = observe_all(search_, examples);
    channels_ = steady_channels(seen);
    // A target's output is seldom its result, and may be no more than its driver's progress.
    compares_calls_ = search_.is_target() || is_silent(search_, seen, channels_);
    needs_calls_ = compares_calls_ && good_outcomes(seen, channels_).size() <= 1;
    Confirmer confirmer(search_, channels_, compares_calls_);
    sort_examples(examples, seen);
    if (!good_outcomes(seen, channels_).empty()) {
      make_inputs(confirmer);
    } else {
      incomplete_ = "the program crashes or hangs on every example; see --timeout and --memory";
    }
    finish(confirmer);
    return result(confirmer);
  }

private:
  void sort_examples(const Inputs& examples, const std::vector<Observation>& seen) {
    for (size_t i = 0; i < seen.size(); ++i) {
      const Observation& each = seen[i];
      const bool is_oddly_unsteady = (channels_.output && !each.steady.output) ||
                                     (channels_.files && !each.steady.files) ||
                                     !each.has_steady_ending;
      if (each.differs() || is_oddly_unsteady) {
        suspects_.push_back(examples[i]);
      } else if (!each.now.ended_well()) {
        search_.note_failure(examples[i], each.now);
      } else if (compares_calls_) {
        divergences_.push_back(examples[i]);
      }
    }
    while (!divergences_.empty() && !Deadline::was_interrupted()) {
      screen_calls();
    }
    std::ranges::stable_sort(suspects_, {}, &std::string::size);
  }

  void start_worker(Job::Steering steering, bool makes_long_inputs) {
    search_.start_worker(
        {.steering = search_options_.is_guided ? steering : Job::Steering::coverage,
         .makes_long_inputs = makes_long_inputs,
         .channels = channels_,
         .reports_divergences = compares_calls_});
  }

  void make_inputs(Confirmer& confirmer) {
    constexpr double max_confirming_share = 0.25; // of the time, once a cause is known
    constexpr double max_screening_share = 0.5;   // of the time
    for (size_t worker = 0; worker < thread_count(); ++worker) {
      start_worker(worker % 2 == 0 ? Job::Steering::changes : Job::Steering::only_changes, false);
    }
    const double begun = deadline_.elapsed();
    double judging = 0;
    double screening = 0;
    for (bool has_turned = false; !is_done(confirmer);) {
      const double start = deadline_.elapsed();
      if (deadline_.left() > 0 && start - begun > 2 * deadline_.left() &&
          !std::exchange(has_turned, true)) {
        search_.stop_oldest_worker();
        start_worker(Job::Steering::changes, true);
      }
      collect_inputs();
      const bool has_time = judging < max_confirming_share * start;
      if (!suspects_.empty() && (confirmer.witnesses().empty() || has_time)) {
        confirmer.examine(take_first(suspects_));
        judging += deadline_.elapsed() - start;
      } else if (!failures_.empty() && has_time) {
        confirmer.examine(take_first(failures_));
        judging += deadline_.elapsed() - start;
      } else if (!divergences_.empty() && screening < max_screening_share * (start - begun)) {
        screen_calls();
        screening += deadline_.elapsed() - start;
      } else {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
      }
      search_.settings().progress(
          fmt::format("{} tried, {}, {:.0f} s left", count_of(search_.count_tried(), "input"),
                      count_of(confirmer.witnesses().size(), "difference"), deadline_.left()));
    }
    collect_inputs();
    search_.stop_workers();
  }

  /// Some new inputs are tried even if the examples have used up the time.
  [[nodiscard]] bool is_done(const Confirmer& confirmer) const {
    constexpr uint64_t fewest_inputs = 16;
    const bool has_found = !confirmer.witnesses().empty();
    return Deadline::was_interrupted() || (search_options_.stops_at_first && has_found) ||
           (deadline_.left() == 0 && (has_found || search_.worker_stats().tried >= fewest_inputs));
  }

  static std::string take_first(std::deque<std::string>& inputs) {
    std::string first = std::move(inputs.front());
    inputs.pop_front();
    return first;
  }

  void collect_inputs() {
    const Folders& folders = search_.folders();
    std::ranges::move(search_.take_new(folders.suspects()), std::back_inserter(suspects_));
    std::ranges::move(search_.take_new(folders.failures()), std::back_inserter(failures_));
    if (!compares_calls_) {
      return;
    }
    std::ranges::move(search_.take_new(folders.divergences()), std::back_inserter(divergences_));
    // Inputs without a divergence are compared when there is nothing better to do.
    Inputs others = search_.take_new(folders.edits());
    if (divergences_.empty()) {
      std::ranges::move(search_.take_new(folders.corpus()), std::back_inserter(others));
      std::ranges::move(others, std::back_inserter(divergences_));
    }
  }

  /// Compares the calls of some inputs on which the versions diverged.
  void screen_calls() {
    constexpr size_t most_at_once = 32;
    Inputs batch;
    while (!divergences_.empty() && batch.size() < most_at_once) {
      batch.push_back(take_first(divergences_));
    }
    for (size_t i = 0; const CallComparison& each : compare_calls(search_, batch, 1)) {
      calls_compared_ += each.has_values ? 1 : 0;
      if (each.difference) {
        suspects_.push_back(batch[i]);
      }
      ++i;
    }
  }

  /// Every input that seemed to differ is examined even if time is up, unless a difference is
  /// already confirmed.
  void finish(Confirmer& confirmer) {
    constexpr double seconds_for_the_rest = 2;
    const double end = deadline_.elapsed() + seconds_for_the_rest;
    const auto goes_on = [&] {
      return confirmer.witnesses().empty() && !Deadline::was_interrupted();
    };
    while (!divergences_.empty() && suspects_.empty() && goes_on() && deadline_.elapsed() < end) {
      screen_calls();
    }
    while (!suspects_.empty() && goes_on()) {
      confirmer.examine(take_first(suspects_));
    }
    while (!failures_.empty() && goes_on() && deadline_.elapsed() < end) {
      confirmer.examine(take_first(failures_));
    }
  }

  [[nodiscard]] std::string why_incomplete() const {
    if (Deadline::was_interrupted()) {
      return "the search was stopped before its time was up";
    }
    if (!incomplete_.empty()) {
      return incomplete_;
    }
    if (!channels_.output) {
      return "the program's output varies from run to run on most examples, so it was not compared";
    }
    if (needs_calls_ && calls_compared_ == 0) {
      return "the program prints no result, and no result of its calls could be compared; build "
             "both versions with tacit-cc --tacit-fuzz, or print the result";
    }
    return search_.worker_stats().has_seen_variety
               ? ""
               : "the program did the same with every input, so it may not read them; it gets them "
                 "on standard input, and in the file that @@ stands for";
  }

  [[nodiscard]] Differences result(const Confirmer& confirmer) const {
    Differences found{.witnesses = confirmer.witnesses(),
                      .failures = search_.failures(),
                      .tried = search_.count_tried(),
                      .unsteady = confirmer.count_unsteady(),
                      .seconds = deadline_.elapsed(),
                      .calls_compared =
                          compares_calls_ ? std::optional(calls_compared_) : std::nullopt,
                      .compares_files = channels_.files};
    std::ranges::stable_partition(
        found.witnesses, [](const Witness& each) { return each.finding.is_edited == true; });
    if (found.witnesses.empty() || Deadline::was_interrupted()) {
      found.incomplete = why_incomplete();
    }
    return found;
  }

  Search search_;
  const Deadline& deadline_;
  DifferentialOptions search_options_;
  Channels channels_;
  bool compares_calls_ = false;
  bool needs_calls_ = false; ///< all examples gave the same output
  uint64_t calls_compared_ = 0;
  std::string incomplete_;
  std::deque<std::string> suspects_;
  std::deque<std::string> failures_;
  std::deque<std::string> divergences_; ///< inputs whose calls are yet to be compared
};

} // namespace

Differences seek_differences(const Settings& settings, const Deadline& deadline,
                             DifferentialOptions search_options) {
  return DifferenceSearch(settings, deadline, search_options).run();
}

} // namespace tacit::fuzz
