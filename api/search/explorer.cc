// Each step takes a seed or mutates an entry of the corpus, appends observers, and runs the result.
// A sequence that covers something new joins the corpus. If it ran edited code, variants of it are
// queued as well: with failing allocations, truncated texts, other loop counts, and doubled sizes.
#include "api/search/explorer.h"

#include "api/search/shrinking.h"

#include <numeric>

namespace tacit::api {
namespace {

constexpr uint64_t steps_between_refreshes = 32;
/// A sequence is slow if it takes so many times as long as the usual one.
constexpr uint64_t slow_factor = 8;
constexpr size_t most_kept_observers = 2;

bool is_large(const Sequence& sequence) {
  constexpr size_t most_steps = 1000;
  return steps_in(sequence) > most_steps;
}

} // namespace

Explorer::Explorer(Exploration& shared, Runner& now, Runner* old, uint64_t seed)
    : shared_(shared), now_(now), old_(old), rng_(seed),
      generator_(shared.library, shared.grammar, shared.vocabulary, rng_),
      feedback_(now.block_hashes(),
                old == nullptr ? std::span<const uint64_t>() : old->block_hashes()),
      covered_(now.block_hashes().size()) {}

Sequence Explorer::next_sequence() {
  constexpr size_t blind_edits = 8;
  // Seeds take turns with edits, since a large suite has more of them than there is time for.
  if (!shared_.is_blind && shared_.next_seed < shared_.seeds.size() && rng_.percent(75)) {
    if (const size_t next = shared_.next_seed++; next < shared_.seeds.size()) {
      return shared_.seeds[next];
    }
  }
  const Entry none;
  const Entry* parent = shared_.corpus.pick(rng_, rng_.percent(80));
  const Entry* other = shared_.corpus.pick(rng_, rng_.percent(30));
  parent = parent == nullptr || rng_.percent(4) ? &none : parent;
  Sequence sequence = parent->sequence;
  if (parent == &none && !shared_.is_blind && !shared_.seeds.empty() && rng_.percent(60)) {
    sequence = rng_.pick(shared_.seeds);
  }
  for (size_t left = shared_.is_blind ? blind_edits : 1; left > 0; --left) {
    generator_.mutate(sequence, (other == nullptr ? &none : other)->sequence,
                      {parent->focus, focus_});
  }
  if (const uint32_t each = rng_.pick(shared_.grammar.callable);
      !shared_.corpus.was_called(each) && rng_.percent(50)) {
    generator_.add_call(sequence, each);
  }
  drop_risky_calls(sequence, parent->sequence);
  return sequence;
}

/// Misuse often loops for ever, so a small sequence is cut short soon.
std::chrono::milliseconds Explorer::time_limit(const Sequence& sequence) const {
  constexpr uint64_t factor = 20;
  constexpr size_t usual_steps = 50;
  constexpr size_t steps_per_millisecond = 5;
  constexpr size_t most_extra_milliseconds = 200;
  const size_t extra_steps = std::max(steps_in(sequence), usual_steps) - usual_steps;
  const auto limit = std::chrono::ceil<std::chrono::milliseconds>(
      std::chrono::microseconds(factor * usual_microseconds_));
  return limit + std::chrono::milliseconds(
                     std::min(extra_steps / steps_per_millisecond, most_extra_milliseconds));
}

bool Explorer::is_slower(const Step& step) const {
  constexpr uint64_t factor = 2;
  return step.now.microseconds > factor * step.was.microseconds + slow_factor * usual_microseconds_;
}

/// Keeps each new call with about the probability that its operation has been valid.
void Explorer::drop_risky_calls(Sequence& sequence, const Sequence& parent) {
  constexpr uint32_t most = 90;
  std::vector<bool> is_doomed;
  for (const Call& call : sequence) {
    is_doomed.push_back(rng_.percent(std::min(operation_stats_[call.operation].failures, most)) &&
                        std::ranges::count(parent, call.operation, &Call::operation) == 0);
  }
  erase_calls(sequence, is_doomed);
}

bool Explorer::run(Step& step) {
  constexpr uint64_t one_in = 16;
  const Trial trial{.limit = time_limit(step.sequence)};
  step.now = now_.run(step.sequence, trial);
  const uint64_t taken = step.now.microseconds;
  const uint64_t nudge = usual_microseconds_ / one_in;
  usual_microseconds_ =
      taken > usual_microseconds_ ? usual_microseconds_ + nudge + 1 : usual_microseconds_ - nudge;
  // Where no edited code ran, the old version goes the same way, unless its data differ.
  const bool has_watched =
      step.now.last_watched != 0 || std::ranges::any_of(step.now.calls, &CallOutcome::watched);
  const bool runs_old = old_ != nullptr && (has_watched || steps_ % one_in == 0 ||
                                            !feedback_.avoids_changes(now_.hits()));
  step.was = runs_old ? old_->run(step.sequence, trial) : step.now;
  return runs_old;
}

void Explorer::charge_time(const Step& step, int64_t& credit) {
  const auto spent = static_cast<int64_t>(step.now.microseconds + step.was.microseconds);
  if (is_large(step.sequence)) {
    credit -= spent;
  } else {
    edit_credit_ += spent / 3;
    growth_credit_ += spent / 2;
  }
}

std::optional<size_t> Explorer::prepare(Sequence& sequence) {
  const bool is_costly = is_large(sequence);
  if ((is_costly && edit_credit_ < 0) ||
      !shared_.library.usage.initializes_structs_first(sequence)) {
    return std::nullopt;
  }
  const size_t own_calls = sequence.size();
  const size_t share = is_costly || rng_.percent(50) ? 25 : 100;
  generator_.add_observers(sequence, [&](uint32_t each) {
    const OperationStats& reputation = operation_stats_[each];
    return (reputation.is_safe() || (!reputation.is_noisy && rng_.percent(2))) &&
           rng_.percent(share);
  });
  if (rng_.percent(30)) {
    generator_.add_disposals(sequence);
  }
  return own_calls;
}

std::optional<Explorer::Step> Explorer::step() {
  if (steps_++ % steps_between_refreshes == 0) {
    operation_stats_ = shared_.corpus.operation_stats();
    focus_ = shared_.is_blind ? std::vector<uint32_t>() : shared_.corpus.focus_operations();
  }
  if (growing_ || !follow_ups_.empty()) {
    return follow_up();
  }
  Step step{next_sequence()};
  const std::optional<size_t> own_calls = prepare(step.sequence);
  if (!own_calls) {
    return std::nullopt;
  }
  ++shared_.tried;
  const bool has_run_old = run(step);
  charge_time(step, edit_credit_);
  const bool has_new_call = shared_.corpus.note_calls(step.sequence, step.was);
  if (!step.was.ended_well()) {
    return std::nullopt;
  }
  if (step.now.ended_well()) {
    note_coverage();
    build_on(step, *own_calls, has_run_old, has_new_call);
  }
  return step;
}

std::optional<Explorer::Step> Explorer::follow_up() {
  const bool is_growing = growing_.has_value();
  Step step{std::move(is_growing ? *growing_ : follow_ups_.back())};
  is_growing ? growing_.reset() : follow_ups_.pop_back();
  ++shared_.tried;
  run(step);
  charge_time(step, growth_credit_);
  if (!step.was.ended_well()) {
    return std::nullopt;
  }
  if (step.now.ended_well()) {
    note_coverage();
    if (is_growing) {
      plan_growth(step.sequence, step.was);
    }
  }
  return step;
}

/// Queues `count` variants, each with one failing allocation in a call that ran edited code.
void Explorer::plan_allocation_failures(const Step& step, size_t count) {
  std::vector<size_t> calls;
  for (size_t i = 0; i < step.sequence.size() && count > 0; ++i) {
    if (step.now.calls[i].watched != 0 && step.now.calls[i].allocations > 0 &&
        step.now.calls[i].allocations <= max_failable_allocations &&
        is_public_function(shared_.library.operation_of(step.sequence[i]))) {
      calls.push_back(i);
    }
  }
  for (; count > 0 && !calls.empty() && !is_large(step.sequence); --count) {
    const size_t call = rng_.pick(calls);
    follow_ups_.emplace_back(step.sequence)[call].failing_allocation =
        static_cast<uint32_t>(1 + rng_.below(step.now.calls[call].allocations));
  }
}

/// Queues `count` variants, each with a counted text cut short just before unreadable memory.
void Explorer::plan_truncations(const Step& step, size_t count) {
  std::vector<std::pair<size_t, size_t>> texts;
  for (size_t call = 0; call < step.sequence.size() && count > 0; ++call) {
    const std::vector<Value>& parameters =
        shared_.library.operation_of(step.sequence[call]).parameters;
    for (size_t i = 0; i < parameters.size() && step.now.calls[call].watched != 0; ++i) {
      if (parameters[i].is_text && parameters[i].is_const && parameters[i].length >= 0 &&
          step.sequence[call].arguments[i].bytes.size() > 1) {
        texts.emplace_back(call, i);
      }
    }
  }
  for (; count > 0 && !texts.empty() && !is_large(step.sequence); --count) {
    const auto [call, index] = rng_.pick(texts);
    Sequence& cut = follow_ups_.emplace_back(step.sequence);
    Argument& text = cut[call].arguments[index];
    text.bytes.resize(1 + rng_.below(text.bytes.size() - 1));
    text.is_unterminated = true;
    normalize(cut, shared_.library.interface);
  }
}

/// Queues `count` variants with other numbers of iterations. A limit may show at only one number.
void Explorer::plan_loop_counts(const Step& step, size_t count) {
  for (; count > 0 && std::ranges::any_of(step.sequence, &Call::iterations); --count) {
    Sequence& other = follow_ups_.emplace_back(step.sequence);
    const uint32_t iterations = generator_.repetitions();
    for (Call& call : other) {
      call.iterations = call.iterations == 0 ? 0 : iterations;
    }
    normalize(other, shared_.library.interface);
  }
}

/// Whether the last sequence ran a changed block many times.
bool Explorer::repeats_edit() const {
  constexpr uint8_t many = 16;
  return std::ranges::any_of(now_.hits(), [&](abi::Exchange::Hit hit) {
    return hit.count >= many && feedback_.is_changed(hit.block);
  });
}

/// Repeated doubling passes any limit that the code has, and widens any gap in cost.
void Explorer::plan_growth(Sequence sequence, const Outcome& was) {
  constexpr uint64_t most_microseconds = 50'000;
  if (was.microseconds < most_microseconds && amplify(sequence, shared_.library)) {
    growing_ = std::move(sequence);
  }
}

Explorer::Step Explorer::observe(Sequence sequence, uint32_t avoided) {
  generator_.add_observers(
      sequence, [&](uint32_t each) { return each != avoided && operation_stats_[each].is_safe(); });
  Step step{std::move(sequence)};
  run(step);
  return step;
}

void Explorer::note_coverage() {
  for (const abi::Exchange::Hit hit : now_.hits()) {
    covered_[hit.block % covered_.size()] = true;
  }
}

void Explorer::build_on(const Step& step, size_t own_calls, bool has_run_old, bool has_new_call) {
  constexpr int64_t overdraft = 1'000'000;
  constexpr size_t variants_of_new = 3;
  if (shared_.is_blind) {
    return;
  }
  const fuzz::Feedback::Novelty novelty =
      feedback_.add(now_.hits(), has_run_old ? old_->hits() : fuzz::Feedback::Hits());
  // The running time of a small sequence is mostly noise.
  const bool is_new = shared_.corpus.has_new_coverage(feedback_.counters()) || has_new_call ||
                      (is_slower(step) && is_large(step.sequence));
  if (is_new) {
    keep(step, own_calls, novelty);
  }
  plan_allocation_failures(step, is_new ? variants_of_new : rng_.percent(4) ? 1 : 0);
  plan_truncations(step, is_new ? variants_of_new : rng_.percent(10) ? 1 : 0);
  if (growth_credit_ > -overdraft && repeats_edit()) {
    plan_loop_counts(step, is_new ? 4 * variants_of_new : variants_of_new);
  }
  if ((novelty.does_more_work || is_slower(step)) && growth_credit_ > -overdraft) {
    // What follows the edit takes as long in both versions, and would hide the gap.
    Sequence start = step.sequence;
    while (start.size() > own_calls && step.now.calls[start.size() - 1].watched == 0) {
      start.pop_back();
    }
    plan_growth(std::move(start), step.was);
  } else if (growth_credit_ > 0 && repeats_edit()) {
    plan_growth(step.sequence, step.was);
  }
}

void Explorer::keep(const Step& step, size_t own_calls, const fuzz::Feedback::Novelty& novelty) {
  // Keep only a few of the observers, which ran edited code.
  std::vector<CallIndex> kept(own_calls);
  std::iota(kept.begin(), kept.end(), 0);
  for (auto i = static_cast<CallIndex>(own_calls); i < step.sequence.size(); ++i) {
    if (step.now.calls[i].watched != 0 && kept.size() < own_calls + most_kept_observers &&
        !shared_.library.usage.disposes(step.sequence[i].operation)) {
      kept.push_back(i);
    }
  }
  std::erase_if(kept, [&](CallIndex each) { return !step.was.calls[each].was_made(); });
  Entry entry{.microseconds = step.now.microseconds};
  uint64_t watched = 0;
  for (const auto& [old, place] : append_calls(entry.sequence, step.sequence, kept)) {
    if (step.now.calls[old].watched != 0) {
      entry.focus.push_back(place);
      watched |= step.now.calls[old].watched;
    }
  }
  const bool is_on_target = novelty.is_on_target || watched != 0;
  shared_.corpus.add(std::move(entry), novelty.does_more_work ? 1
                                       : is_on_target         ? (novelty.changes + watched) | 2U
                                                              : 0);
}

} // namespace tacit::api
