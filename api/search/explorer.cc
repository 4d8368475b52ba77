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
    : shared_(shared), now_(now), old_(old), dice_(seed),
      generator_(shared.library, shared.grammar, shared.vocabulary, dice_),
      feedback_(now.block_hashes(),
                old == nullptr ? std::span<const uint64_t>() : old->block_hashes()),
      covered_(now.block_hashes().size()) {}

Sequence Explorer::next_sequence() {
  constexpr size_t blind_edits = 8;
  // Seeds take turns with edits, since a large suite has more of them than there is time for.
  if (!shared_.is_blind && shared_.next_seed < shared_.seeds.size() && dice_.percent(75)) {
    if (const size_t next = shared_.next_seed++; next < shared_.seeds.size()) {
      return shared_.seeds[next];
    }
  }
  const Entry none;
  const Entry* parent = shared_.corpus.pick(dice_, dice_.percent(80));
  const Entry* other = shared_.corpus.pick(dice_, dice_.percent(30));
  parent = parent == nullptr || dice_.percent(4) ? &none : parent;
  Sequence sequence = parent->sequence;
  if (parent == &none && !shared_.is_blind && !shared_.seeds.empty() && dice_.percent(60)) {
    sequence = dice_.pick(shared_.seeds);
  }
  for (size_t left = shared_.is_blind ? blind_edits : 1; left > 0; --left) {
    generator_.mutate(sequence, (other == nullptr ? &none : other)->sequence,
                      {parent->focus, focus_});
  }
  if (const uint32_t each = dice_.pick(shared_.grammar.callable);
      !shared_.corpus.was_called(each) && dice_.percent(50)) {
    generator_.add_call(sequence, each);
  }
  drop_risky_calls(sequence, parent->sequence);
  return sequence;
}

/// Misuse often loops for ever, so a small sequence is cut short soon.
std::chrono::milliseconds Explorer::time_limit(const Sequence& sequence) const {
  constexpr uint64_t factor = 20;
  constexpr std::chrono::milliseconds for_large(200);
  const auto limit = std::chrono::ceil<std::chrono::milliseconds>(
      std::chrono::microseconds(factor * usual_microseconds_));
  return is_large(sequence) ? limit + for_large : limit;
}

bool Explorer::is_slower(const Step& step) const {
  constexpr uint64_t factor = 2;
  return step.now.microseconds > factor * step.was.microseconds + slow_factor * usual_microseconds_;
}

/// A new call stays about as often as its operation has been valid.
void Explorer::drop_risky_calls(Sequence& sequence, const Sequence& parent) {
  constexpr uint32_t most = 90;
  std::vector<bool> is_doomed;
  for (const Call& call : sequence) {
    is_doomed.push_back(dice_.percent(std::min(reputations_[call.operation].failures, most)) &&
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

void Explorer::account_for(const Step& step, int64_t& credit) {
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
  if ((is_costly && edit_credit_ < 0) || !shared_.library.usage.begins_rightly(sequence)) {
    return std::nullopt;
  }
  const size_t own_calls = sequence.size();
  const size_t share = is_costly || dice_.percent(50) ? 25 : 100;
  generator_.add_observers(sequence, [&](uint32_t each) {
    const Reputation& reputation = reputations_[each];
    return (reputation.is_safe() || (!reputation.is_noisy && dice_.percent(2))) &&
           dice_.percent(share);
  });
  if (dice_.percent(30)) {
    generator_.add_disposals(sequence);
  }
  return own_calls;
}

std::optional<Explorer::Step> Explorer::step() {
  if (steps_++ % steps_between_refreshes == 0) {
    reputations_ = shared_.corpus.reputations();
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
  account_for(step, edit_credit_);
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
  account_for(step, growth_credit_);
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

/// Has so many allocations fail, one at a time, in calls that ran edited code.
void Explorer::plan_failures(const Step& step, size_t count) {
  std::vector<size_t> calls;
  for (size_t i = 0; i < step.sequence.size() && count > 0; ++i) {
    if (step.now.calls[i].watched != 0 && step.now.calls[i].allocations > 0 &&
        step.now.calls[i].allocations <= max_failable_allocations &&
        is_public_function(shared_.library.operation_of(step.sequence[i]))) {
      calls.push_back(i);
    }
  }
  for (; count > 0 && !calls.empty() && !is_large(step.sequence); --count) {
    const size_t call = dice_.pick(calls);
    follow_ups_.emplace_back(step.sequence)[call].failing_allocation =
        static_cast<uint32_t>(1 + dice_.below(step.now.calls[call].allocations));
  }
}

/// Cuts short a text that has a length, so many times, with nothing readable after it.
void Explorer::plan_cuts(const Step& step, size_t count) {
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
    const auto [call, index] = dice_.pick(texts);
    Sequence& cut = follow_ups_.emplace_back(step.sequence);
    Argument& text = cut[call].arguments[index];
    text.bytes.resize(1 + dice_.below(text.bytes.size() - 1));
    text.is_unterminated = true;
    normalize(cut, shared_.library.interface);
  }
}

/// Gives its loops other numbers of laps, so many times. A limit may show at one number only.
void Explorer::plan_laps(const Step& step, size_t count) {
  for (; count > 0 && std::ranges::any_of(step.sequence, &Call::laps); --count) {
    Sequence& other = follow_ups_.emplace_back(step.sequence);
    const uint32_t laps = generator_.repetitions();
    for (Call& call : other) {
      call.laps = call.laps == 0 ? 0 : laps;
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

/// Doubling passes any limit that the code has, and widens a gap in cost.
void Explorer::plan_growth(Sequence sequence, const Outcome& was) {
  constexpr uint64_t most_microseconds = 50'000;
  if (was.microseconds < most_microseconds && amplify(sequence, shared_.library)) {
    growing_ = std::move(sequence);
  }
}

Explorer::Step Explorer::observe(Sequence sequence, uint32_t avoided) {
  generator_.add_observers(
      sequence, [&](uint32_t each) { return each != avoided && reputations_[each].is_safe(); });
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
  const fuzz::Feedback::Signs signs =
      feedback_.add(now_.hits(), has_run_old ? old_->hits() : fuzz::Feedback::Hits());
  // The time of a small one is mostly noise.
  const bool is_new = shared_.corpus.has_news(feedback_.counters()) || has_new_call ||
                      (is_slower(step) && is_large(step.sequence));
  if (is_new) {
    keep(step, own_calls, signs);
  }
  plan_failures(step, is_new ? variants_of_new : dice_.percent(4) ? 1 : 0);
  plan_cuts(step, is_new ? variants_of_new : dice_.percent(10) ? 1 : 0);
  if (growth_credit_ > -overdraft && repeats_edit()) {
    plan_laps(step, is_new ? 4 * variants_of_new : variants_of_new);
  }
  if ((signs.does_more_work || is_slower(step)) && growth_credit_ > -overdraft) {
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

void Explorer::keep(const Step& step, size_t own_calls, const fuzz::Feedback::Signs& signs) {
  // Of the observers, a few that ran edited code stay.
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
  const bool is_on_target = signs.is_on_target || watched != 0;
  shared_.corpus.add(std::move(entry), signs.does_more_work ? 1
                                       : is_on_target       ? (signs.changes + watched) | 2U
                                                            : 0);
}

} // namespace tacit::api
