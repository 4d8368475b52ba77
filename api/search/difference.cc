#include "api/search/difference.h"

#include "api/search/shrinking.h"
#include "api/search/validity.h"

namespace tacit::api {
namespace {

/// The old version must be at least so much quicker for the new one to be called slow.
constexpr uint64_t slowdown = 6;
constexpr uint64_t least_slow_microseconds = 30'000;

bool gives_same(const CallOutcome& one, const CallOutcome& other) {
  return one.status == other.status && one.notes == other.notes;
}

bool leaks_more(const Outcome& one, const Outcome& other) {
  return (one.lost_blocks > 0 && other.lost_blocks == 0) ||
         (one.live_blocks > 0 && other.live_blocks == 0);
}

} // namespace

std::optional<Difference> first_difference(const Sequence& sequence, const Outcome& was,
                                           const Outcome& now, const Library& library,
                                           const std::function<bool(CallIndex)>& is_noise) {
  using enum Difference::Kind;
  const auto reached = static_cast<CallIndex>(std::min(now.calls.size(), was.calls.size()));
  for (CallIndex i = 0; i < reached; ++i) {
    const CallOutcome& before = was.calls[i];
    const CallOutcome& after = now.calls[i];
    if (before.was_made() && after.was_made()) {
      if (!gives_same(before, after) && !is_noise(i)) {
        return Difference{sequence[i].iterations == 0 ? result : failure, i};
      }
    } else if (before.was_made() != after.was_made()) {
      // A borrowed object may move or go at another time. One that the caller owns may not.
      const bool is_owned =
          library.usage.disposes(sequence[i].operation) ||
          (!sequence[i].arguments.empty() && sequence[i].arguments[0].is_consumed);
      const bool breaks_loop = sequence[i].iterations != 0 && after.status == Status::lacks_object;
      return before.was_made() && (is_owned || breaks_loop) ? std::optional(Difference{failure, i})
                                                            : std::nullopt;
    }
  }
  if (!now.ended_well() && !now.is_too_costly) {
    return Difference{failure, reached};
  }
  if (now.microseconds > slowdown * was.microseconds &&
      (now.is_too_costly || now.microseconds > least_slow_microseconds)) {
    return Difference{cost, reached};
  }
  return now.ended_well() && leaks_more(now, was) ? std::optional(Difference{leak, reached})
                                                  : std::nullopt;
}

std::optional<Witness> WitnessFinder::compare(const Sequence& sequence, const Trial& trial,
                                              bool learns) {
  Outcome was = old_.run(sequence, trial);
  if (!was.ended_well()) {
    return std::nullopt;
  }
  Outcome now = now_.run(sequence, trial);
  if (!first_difference(sequence, was, now, library_, [](CallIndex) { return false; })) {
    return std::nullopt;
  }
  const Outcome again = old_.run(sequence, {paints[1], trial.rounds, trial.limit});
  if (!again.ended_well()) {
    return std::nullopt;
  }
  const auto varies = [&](CallIndex i) { return again.calls[i].notes != was.calls[i].notes; };
  for (CallIndex i = 0; learns && i < sequence.size(); ++i) {
    corpus_.note_variation(sequence[i].operation, varies(i));
  }
  const std::optional<Difference> found = first_difference(sequence, was, now, library_, varies);
  if (!found) {
    return std::nullopt;
  }
  Witness witness{sequence, *found, std::move(was), std::move(now)};
  return is_fault_of_change(witness, trial) ? std::optional(std::move(witness)) : std::nullopt;
}

/// A change may allocate more, less, or in another order. So when an allocation fails, the new
/// version is at fault only if it does what the old one does for no failure in that call: it
/// crashes, leaks, or returns its usual result while leaving a different state.
bool WitnessFinder::is_fault_of_change(const Witness& witness, const Trial& trial) {
  Sequence sequence = witness.sequence;
  const auto call = std::ranges::find_if(sequence, &Call::failing_allocation);
  if (call == sequence.end()) {
    return true;
  }
  const auto index = static_cast<size_t>(call - sequence.begin());
  const Difference::Kind kind = witness.difference.kind;
  const Outcome& now = witness.now;
  const auto excuses = [&](const Outcome& was) {
    return !was.ended_well() ||
           (kind == Difference::Kind::leak
                ? !leaks_more(now, was)
                : now.ended_well() && std::ranges::equal(now.calls, was.calls, gives_same));
  };
  call->failing_allocation = 0;
  const Outcome usual = old_.run(sequence, trial);
  const bool hides_failure = witness.difference.call == index && index < usual.calls.size() &&
                             index < now.calls.size() &&
                             gives_same(now.calls[index], usual.calls[index]);
  if (excuses(usual) || usual.calls[index].allocations > max_failable_allocations ||
      (kind == Difference::Kind::result && !hides_failure)) {
    return false;
  }
  while (++call->failing_allocation <= usual.calls[index].allocations) {
    if (excuses(old_.run(sequence, trial))) {
      return false;
    }
  }
  return true;
}

/// A test has no reference time to compare with, so the sequence is enlarged until it is sure to
/// time out.
std::optional<Witness> WitnessFinder::make_hang(Sequence sequence) {
  for (;;) {
    std::optional<Witness> witness = compare(sequence, {.limit = 2 * limit_});
    if (!witness || witness->now.is_too_costly) {
      return witness;
    }
    if (!amplify(sequence, library_)) {
      return std::nullopt;
    }
  }
}

/// Returns nothing if the calls that the difference needs are misuse.
std::optional<Sequence> WitnessFinder::shorten(Sequence sequence, Difference::Kind kind,
                                               const Trial& trial, double seconds) {
  const auto still_differs = [&](const Sequence& each) {
    const std::optional<Witness> found = compare(each, trial);
    return found && found->difference.kind == kind &&
           std::ranges::all_of(found->was.calls, &CallOutcome::was_made);
  };
  const auto is_valid = [&](Sequence each) {
    return add_cleanup(each, old_, library_) && is_allowed_(each);
  };
  // Most calls play no part in the difference, and some of those may be misuse. Others are needed
  // only to meet a spec, so a sequence that a spec allows must stay allowed.
  bool was_allowed = is_allowed_(sequence);
  const auto is_as_good = [&](const Sequence& each) {
    if (!still_differs(each)) {
      return false;
    }
    const bool is_allowed = is_allowed_(each);
    was_allowed = was_allowed || is_allowed;
    return is_allowed == was_allowed;
  };
  sequence = drop_calls(std::move(sequence), library_, is_as_good, seconds);
  if (!is_valid(sequence)) {
    return std::nullopt;
  }
  return shrink(
      std::move(sequence), library_,
      [&](const Sequence& each) { return still_differs(each) && is_valid(each); }, seconds);
}

std::optional<Witness> WitnessFinder::examine(Sequence sequence, double seconds) {
  const Outcome whole = old_.run(sequence);
  drop_unmade_calls(sequence, whole);
  normalize(sequence, library_.interface);
  // Leaks are measured in a second round, after the library has made its permanent allocations.
  Trial trial{.limit = time_for(whole) + std::chrono::milliseconds(least_slow_microseconds / 1000)};
  std::optional<Witness> first = compare(sequence, trial, /*learns=*/true);
  if (first && first->difference.kind == Difference::Kind::leak) {
    trial.rounds = 2;
    first = compare(sequence, trial);
  }
  if (!first) {
    return std::nullopt;
  }
  const Difference::Kind kind = first->difference.kind;
  sequence = shorten(std::move(sequence), kind, trial, seconds).value_or(Sequence());
  if (kind == Difference::Kind::cost && !sequence.empty()) {
    const std::optional<Witness> hang = make_hang(sequence);
    sequence = hang ? hang->sequence : Sequence();
    trial.limit = 2 * limit_;
  }
  if (sequence.empty() || !library_.usage.initializes_structs_first(sequence) ||
      !add_cleanup(sequence, old_, library_) || !is_steady(sequence, old_, trial)) {
    return std::nullopt;
  }
  trial.needs_new_process = true;
  Trial other = trial;
  other.paint = paints[1];
  const Outcome repainted = now_.run(sequence, other);
  std::optional<Witness> witness = compare(sequence, trial);
  if (witness) {
    witness->is_unsteady = repainted.failure != witness->now.failure ||
                           !std::ranges::equal(repainted.calls, witness->now.calls, {},
                                               &CallOutcome::notes, &CallOutcome::notes);
  }
  return witness;
}

} // namespace tacit::api
