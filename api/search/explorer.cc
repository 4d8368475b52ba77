#include "api/search/explorer.h"

#include "api/search/validity.h"

#include <numeric>

namespace tacit::api {
namespace {

constexpr uint64_t steps_between_refreshes = 32;
/// A sequence is slow if it takes so many times as long as the usual one.
constexpr uint64_t slow_factor = 8;
constexpr size_t most_kept_observers = 2;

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

/// Misuse often loops for ever, so most sequences are cut short soon. A longer limit is given for
/// as long as slow sequences have taken less than a third of the time.
std::chrono::milliseconds Explorer::time_limit() const {
  constexpr uint64_t patient_factor = 10;
  const uint64_t factor =
      slow_factor * (2 * slow_microseconds_ < quick_microseconds_ ? patient_factor : 1);
  return std::chrono::ceil<std::chrono::milliseconds>(
      std::chrono::microseconds(factor * usual_microseconds_));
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
  const Trial trial{.limit = time_limit()};
  step.now = now_.run(step.sequence, trial);
  const uint64_t taken = step.now.microseconds;
  (taken > slow_factor * usual_microseconds_ ? slow_microseconds_ : quick_microseconds_) += taken;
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

std::optional<Explorer::Step> Explorer::step() {
  if (steps_++ % steps_between_refreshes == 0) {
    reputations_ = shared_.corpus.reputations();
    focus_ = shared_.is_blind ? std::vector<uint32_t>() : shared_.corpus.focus_operations();
  }
  Step step{next_sequence()};
  const size_t own_calls = step.sequence.size();
  if (!shared_.library.usage.begins_rightly(step.sequence)) {
    return std::nullopt;
  }
  generator_.add_observers(step.sequence, [&](uint32_t each) {
    return reputations_[each].is_safe() || (!reputations_[each].is_noisy && dice_.percent(2));
  });
  if (dice_.percent(30)) {
    generator_.add_disposals(step.sequence);
  }
  ++shared_.tried;
  const bool has_run_old = run(step);
  const bool has_new_call = shared_.corpus.note_calls(step.sequence, step.was);
  if (!step.was.ended_well()) {
    return std::nullopt;
  }
  if (step.now.ended_well()) {
    keep_if_new(step, own_calls, has_run_old, has_new_call);
  }
  return step;
}

Explorer::Step Explorer::observe(Sequence sequence, uint32_t avoided) {
  generator_.add_observers(
      sequence, [&](uint32_t each) { return each != avoided && reputations_[each].is_safe(); });
  Step step{std::move(sequence)};
  run(step);
  return step;
}

void Explorer::keep_if_new(const Step& step, size_t own_calls, bool has_run_old,
                           bool has_new_call) {
  for (const abi::Exchange::Hit hit : now_.hits()) {
    covered_[hit.block % covered_.size()] = true;
  }
  if (shared_.is_blind) {
    return;
  }
  const fuzz::Feedback::Signs signs =
      feedback_.add(now_.hits(), has_run_old ? old_->hits() : fuzz::Feedback::Hits());
  const bool is_new = shared_.corpus.has_news(feedback_.counters()) || has_new_call;
  const bool is_slower =
      step.now.microseconds > 3 * step.was.microseconds + slow_factor * usual_microseconds_;
  if (!is_slower && !is_new) {
    return;
  }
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
  shared_.corpus.add(std::move(entry), is_slower      ? 1
                                       : is_on_target ? (signs.changes + watched) | 2U
                                                      : 0);
}

} // namespace tacit::api
