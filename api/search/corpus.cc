#include "api/search/corpus.h"

#include <bit>
#include <cstring>

namespace tacit::api {

bool Corpus::has_new_coverage(std::span<uint8_t> counters) {
  const std::scoped_lock locked(mutex_);
  ranges_.resize(counters.size());
  bool is_new = false;
  for (size_t i = 0; i < counters.size(); ++i) {
    if (uint64_t word = 1; i % sizeof word == 0 && i + sizeof word <= counters.size()) {
      std::memcpy(&word, &counters[i], sizeof word);
      if (word == 0) {
        i += sizeof word - 1;
        continue;
      }
    }
    // The ranges are 1, 2 to 7, 8 to 63 and so on. With finer ones, observers alone would keep
    // finding new ranges.
    const uint8_t count = std::exchange(counters[i], 0);
    const uint8_t range = count <= 1 ? count : 2U << (std::bit_width(count) - 1U) / 3;
    is_new = is_new || (range & ~ranges_[i]) != 0;
    ranges_[i] |= range;
  }
  return is_new;
}

bool Corpus::note_calls(const Sequence& sequence, const Outcome& outcome) {
  const std::scoped_lock locked(mutex_);
  bool is_new = false;
  for (size_t i = 0; i < outcome.calls.size(); ++i) {
    if (Use& use = uses_[sequence[i].operation]; outcome.calls[i].was_made()) {
      ++use.calls;
      is_new = (outcome.ended_well() && !std::exchange(use.was_valid, true)) || is_new;
    }
  }
  if (outcome.calls.size() < sequence.size()) {
    ++uses_[sequence[outcome.calls.size()].operation].failures;
  }
  return is_new;
}

void Corpus::add(Entry entry, uint64_t path_hash) {
  const std::scoped_lock locked(mutex_);
  for (const CallIndex call : entry.focus) {
    if (entry.sequence[call].iterations == 0) {
      focus_.insert(entry.sequence[call].operation);
    }
  }
  entries_.push_back(std::move(entry));
  if (path_hash != 0) {
    const size_t number = path_numbers_.emplace(path_hash, by_path_.size()).first->second;
    by_path_.resize(path_numbers_.size());
    by_path_[number].push_back(&entries_.back());
  }
}

const Entry* Corpus::pick(Random& rng, bool prefers_edit) const {
  const std::scoped_lock locked(mutex_);
  if (entries_.empty()) {
    return nullptr;
  }
  const auto pick_one = [&] {
    return prefers_edit && !by_path_.empty() ? rng.pick(rng.pick(by_path_))
           : rng.percent(30) ? &entries_[entries_.size() - 1 - rng.small(entries_.size())]
                             : &rng.pick(entries_);
  };
  // Prefer the smaller of two, since a mutation of it is likelier to matter.
  return std::ranges::min({pick_one(), pick_one()}, {}, [](const Entry* each) {
    constexpr uint64_t microseconds_per_step = 10;
    return each->microseconds + microseconds_per_step * steps_in(each->sequence);
  });
}

std::vector<Sequence> Corpus::sequences_from(size_t first, size_t most) const {
  const std::scoped_lock locked(mutex_);
  std::vector<Sequence> sequences;
  std::ranges::transform(entries_ | std::views::drop(first) | std::views::take(most),
                         std::back_inserter(sequences), &Entry::sequence);
  return sequences;
}

std::vector<uint32_t> Corpus::focus_operations() const {
  const std::scoped_lock locked(mutex_);
  return {focus_.begin(), focus_.end()};
}

void Corpus::add_focus(uint32_t operation) {
  const std::scoped_lock locked(mutex_);
  focus_.insert(operation);
}

bool Corpus::was_called(size_t operation) const {
  const std::scoped_lock locked(mutex_);
  return uses_[operation].was_valid;
}

void Corpus::note_variation(uint32_t operation, bool has_varied) {
  const std::scoped_lock locked(mutex_);
  ++uses_[operation].repainted;
  uses_[operation].varied += has_varied ? 1 : 0;
}

std::vector<OperationStats> Corpus::operation_stats() const {
  constexpr uint64_t fewest = 3;
  const std::scoped_lock locked(mutex_);
  std::vector<OperationStats> all;
  all.reserve(uses_.size());
  for (const Use& use : uses_) {
    all.push_back({use.varied >= fewest && 4 * use.varied > use.repainted,
                   static_cast<uint32_t>(use.failures < fewest
                                             ? 0
                                             : 100 * use.failures / (use.calls + use.failures))});
  }
  return all;
}

} // namespace tacit::api
