// A suspected difference becomes a finding in three steps. It is shrunk to a witness that is valid
// on the old version. The edited function that ran last is blamed. Then the witness is written as a
// test, which must pass when linked with the old version and fail with the new one.
#include "api/differential.h"

#include "api/confirmation.h"
#include "api/contract.h"
#include "api/search/edit.h"
#include "base/deadline.h"
#include "base/parallel.h"
#include "base/text.h"

#include <fmt/core.h>

#include <bit>

namespace tacit::api {
namespace {

constexpr double seconds_to_shrink = 4;

uint64_t watched_up_to(const Outcome& outcome, CallIndex last) {
  uint64_t watched = last >= outcome.calls.size() ? outcome.last_watched : 0;
  for (const CallOutcome& call : outcome.calls | std::views::take(last + 1)) {
    watched |= call.watched;
  }
  return watched;
}

class DifferenceSearch {
public:
  DifferenceSearch(std::span<const Recording, 2> recordings, const Settings& settings,
                   std::span<const spec::Spec> specs, double seconds)
      : settings_(settings), subject_(recordings, settings),
        edit_(find_edit(subject_.build(0).functions_of_driver(),
                        subject_.build(1).functions_of_driver(), subject_.runner(0, 0),
                        subject_.runner(0, 1))),
        seconds_(seconds), deadline_(seconds) {
    for (const spec::Spec& each : specs) {
      if (Contract contract(each); !contract.is_empty()) {
        contracts_.push_back(std::move(contract));
      }
    }
    const std::vector<Operation>& operations = subject_.library().interface.operations;
    for (size_t bit = 0; bit < edit_.functions.size(); ++bit) {
      const EditedFunction& function = edit_.functions[bit];
      with_new_code_ |= function.has_new_code ? uint64_t{1} << bit : 0;
      for (uint32_t i = 0; i < operations.size(); ++i) {
        if (function.ids.contains(operations[i].id) && operations[i].obstacle.empty()) {
          subject_.exploration().corpus.add_focus(i);
        }
      }
    }
  }

  Differences run() {
    base::parallel_for(subject_.threads(), [this](size_t thread) {
      try {
        explore(thread);
      } catch (...) {
        is_over_ = true;
        throw;
      }
    });
    found_.reach = subject_.reach();
    for (size_t bit = 0; bit < edit_.functions.size(); ++bit) {
      if (((with_new_code_ & ~reached_) >> bit & 1U) != 0) {
        found_.unreached.push_back(edit_.functions[bit].name);
      }
    }
    return std::move(found_);
  }

private:
  /// Time spent in the compiler does not count against the search.
  [[nodiscard]] double seconds_left() const {
    return base::Deadline::was_interrupted() ? 0 : seconds_ + extension_ - deadline_.elapsed();
  }

  void explore(size_t thread) {
    Explorer& explorer = subject_.explorer(thread);
    Runner& now = subject_.runner(thread, 1);
    now.watch(edit_.watches);
    WitnessFinder witness_finder(subject_.runner(thread, 0), now, subject_.library(),
                                 subject_.exploration().corpus, settings_.build.launch.time,
                                 std::bind_front(&DifferenceSearch::is_allowed, this));
    for (double examining = 0; !is_over_ && seconds_left() > 0;) {
      settings_.progress(fmt::format("{} tried, {} found, {:.0f} s left",
                                     base::count_of(subject_.exploration().tried, "sequence"),
                                     finding_count_.load(), seconds_left()));
      std::optional<Explorer::Step> step = explorer.step();
      if (!step) {
        continue;
      }
      reached_ |= watched_up_to(step->now, no_call - 1);
      const std::optional<Difference> difference = difference_in(*step, explorer);
      const double start = deadline_.elapsed();
      if (difference && is_worth_examining(*step, *difference, 2 * examining < start)) {
        if (const std::optional<Witness> witness =
                witness_finder.examine(std::move(step->sequence), seconds_to_shrink)) {
          const CallIndex origin = origin_of(*witness, explorer);
          now.run(witness->sequence);
          report(*witness, suspects_of(*witness, origin, now));
        }
        examining += deadline_.elapsed() - start;
      }
    }
  }

  bool is_allowed(const Sequence& sequence) {
    const std::scoped_lock locked(recorder_mutex_);
    for (const Contract& contract : contracts_) {
      Recorder& recorder =
          recorder_ ? *recorder_ : recorder_.emplace(subject_.build(0), settings_.build);
      const std::string line =
          contract.check(recorder, {Recorder::input_of(sequence, subject_.library())},
                         base::Deadline::was_interrupted)[0];
      if (!line.empty()) {
        found_.forbidding_lines.insert(line);
        return false;
      }
    }
    return true;
  }

  [[nodiscard]] std::optional<Difference> difference_in(const Explorer::Step& step,
                                                        const Explorer& explorer) const {
    return first_difference(
        step.sequence, step.was, step.now, subject_.library(),
        [&](CallIndex each) { return explorer.is_noisy(step.sequence[each].operation); });
  }

  /// The call after which the versions differ. An edited function may only be passing on what an
  /// earlier one did wrong. Then another observer is likely to show the difference right after the
  /// earlier call.
  [[nodiscard]] CallIndex origin_of(const Witness& witness, Explorer& explorer) const {
    constexpr int tries = 12;
    const Sequence& sequence = witness.sequence;
    const CallIndex last =
        std::min(witness.difference.call, static_cast<CallIndex>(sequence.size() - 1));
    const uint64_t all = watched_up_to(witness.now, witness.difference.call);
    for (CallIndex call = 0; call < last && call < witness.now.calls.size(); ++call) {
      const bool is_candidate =
          witness.now.calls[call].watched != 0 && watched_up_to(witness.now, call) != all;
      for (int left = is_candidate ? tries : 0; left > 0; --left) {
        const Explorer::Step step = explorer.observe(
            {sequence.begin(), sequence.begin() + call + 1}, sequence[last].operation);
        if (step.was.ended_well() && difference_in(step, explorer)) {
          return call;
        }
      }
    }
    return witness.difference.call;
  }

  /// One cause, or one kind of misuse, may show in most sequences. So once examining takes half of
  /// the time, ever fewer of the differences that look alike are examined.
  bool is_worth_examining(const Explorer::Step& step, const Difference& difference, bool has_time) {
    const uint64_t watched = watched_up_to(step.now, difference.call);
    const uint32_t operation =
        difference.call < step.sequence.size() ? step.sequence[difference.call].operation : 0;
    const std::scoped_lock locked(mutex_);
    const uint64_t count = ++suspicions_[{difference.kind, operation, watched}];
    const bool is_explained =
        (watched & explained_) != 0 || (watched == 0 && !found_.findings.empty());
    const bool has_other_suspect = (watched & with_new_code_ & ~explained_) != 0;
    return is_explained ? has_other_suspect && has_time && std::has_single_bit(count)
                        : has_time || count == 1;
  }

  /// The bits of the edited functions that ran, the likeliest cause first: one whose own code is
  /// new, whose new blocks ran, and that ran late.
  [[nodiscard]] std::vector<uint32_t> suspects_of(const Witness& witness, CallIndex last,
                                                  const Runner& now) const {
    uint64_t with_new_blocks = 0;
    for (const abi::Exchange::Hit hit : now.hits()) {
      if (const auto found = edit_.new_blocks.find(hit.block); found != edit_.new_blocks.end()) {
        with_new_blocks |= uint64_t{1} << found->second;
      }
    }
    std::vector<std::tuple<bool, bool, CallIndex, uint32_t>> ranked;
    for (uint32_t bit = 0; bit < edit_.functions.size(); ++bit) {
      const uint64_t mask = uint64_t{1} << bit;
      for (CallIndex call = last + 1; call-- > 0;) {
        if (((call < witness.now.calls.size() ? witness.now.calls[call].watched
                                              : witness.now.last_watched) &
             mask) != 0) {
          ranked.emplace_back((with_new_code_ & mask) != 0, (with_new_blocks & mask) != 0, call,
                              bit);
          break;
        }
      }
    }
    std::ranges::sort(ranked, std::greater());
    std::vector<uint32_t> bits;
    std::ranges::transform(ranked, std::back_inserter(bits),
                           [](const auto& each) { return std::get<3>(each); });
    return bits;
  }

  void report(const Witness& witness, const std::vector<uint32_t>& suspects) {
    compare::Finding finding = describe_witness(witness, subject_.library());
    for (const uint32_t bit : suspects) {
      const EditedFunction& function = edit_.functions[bit];
      if (bit == suspects[0]) {
        blame(finding, function.name, function.file, function.line);
        finding.is_edited = function.has_new_code ? std::optional(true) : std::nullopt;
      } else if (function.has_new_code) {
        finding.suspects.push_back(function.name);
      }
    }
    const std::string cause = finding.cause.function;
    if (const std::scoped_lock locked(mutex_); !claimed_.insert(cause).second) {
      return;
    }
    const double start = deadline_.elapsed();
    std::unique_lock confirming(confirmation_mutex_); // a build can link only one test at a time
    const bool is_confirmed = confirm(witness, subject_.library(), subject_.build(0),
                                      subject_.build(1), settings_.is_secret, finding);
    confirming.unlock();
    extension_ += is_confirmed ? deadline_.elapsed() - start : 0;
    const std::scoped_lock locked(mutex_);
    if (!is_confirmed) {
      claimed_.erase(cause);
      return;
    }
    // The tests of all operators of a class would get the same name.
    if (const size_t number = finding.test ? ++test_names_[finding.test->file] : 0; number > 1) {
      finding.test->file.insert(finding.test->file.rfind('.'), std::to_string(number));
    }
    found_.findings.push_back(std::move(finding));
    ++finding_count_;
    explained_ |= suspects.empty() ? 0 : uint64_t{1} << suspects[0];
    is_over_ = is_over_ || (with_new_code_ != 0 && (with_new_code_ & ~explained_) == 0);
  }

  const Settings& settings_;
  Subject subject_;
  Edit edit_;
  double seconds_;
  base::Deadline deadline_;
  std::atomic<double> extension_ = 0;
  uint64_t with_new_code_ = 0;
  std::atomic<uint64_t> reached_ = 0;
  std::atomic<bool> is_over_ = false;
  std::atomic<size_t> finding_count_ = 0;
  std::vector<Contract> contracts_;
  std::optional<Recorder> recorder_; ///< only made if it is needed
  std::mutex recorder_mutex_;
  std::mutex confirmation_mutex_;
  std::mutex mutex_;
  std::set<std::string> claimed_; ///< the causes that have a finding, or are about to
  std::map<std::string, size_t> test_names_;
  uint64_t explained_ = 0; ///< the edited functions that some finding blames
  std::map<std::tuple<Difference::Kind, uint32_t, uint64_t>, uint64_t> suspicions_;
  Differences found_;
};

} // namespace

Differences seek_differences(std::span<const Recording, 2> recordings, const Settings& settings,
                             std::span<const spec::Spec> specs, double seconds) {
  return DifferenceSearch(recordings, settings, specs, seconds).run();
}

} // namespace tacit::api
