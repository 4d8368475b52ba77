// The sequences that a search builds on, and what it has learned. Its threads share one.
#pragma once

#include "api/model/outcome.h"
#include "api/search/generator.h"

#include <deque>
#include <mutex>
#include <unordered_set>

namespace tacit::api {

struct Entry {
  Sequence sequence;
  std::vector<CallIndex> focus; ///< its calls that run edited code
  uint64_t microseconds = 0;
};

/// What a search has learned of an operation.
struct Reputation {
  bool is_noisy = false;
  uint32_t failures = 0; ///< of a hundred calls, on the judge

  /// Whether it can be asked of any object.
  [[nodiscard]] bool is_safe() const { return !is_noisy && failures < 2; }
};

class Corpus {
public:
  explicit Corpus(size_t operations) : uses_(operations) {}

  /// Clears the counters. Returns whether one is in a range that it has never been in.
  bool has_news(std::span<uint8_t> counters);
  /// Of the judge. Returns whether any of the calls was made validly for the first time.
  bool note_calls(const Sequence& sequence, const Outcome& outcome);
  /// `way` tells apart the ways through the edit; it is 0 for a sequence that misses it.
  void add(Entry entry, uint64_t way);

  /// Entries never move or change. Null if there is none.
  const Entry* pick(Dice& dice, bool prefers_edit) const;
  [[nodiscard]] std::vector<Sequence> sequences_from(size_t first, size_t most) const;
  /// Those that have run edited code themselves.
  [[nodiscard]] std::vector<uint32_t> focus_operations() const;
  void add_focus(uint32_t operation);
  [[nodiscard]] bool was_called(size_t operation) const;

  /// An operation that mostly gives other results at other addresses, such as a hash, is noise.
  void note_variation(uint32_t operation, bool has_varied);
  [[nodiscard]] std::vector<Reputation> reputations() const;

private:
  struct Use {
    uint64_t calls = 0;
    uint64_t failures = 0;
    uint64_t repainted = 0;
    uint64_t varied = 0;
    bool was_valid = false;
  };

  mutable std::mutex mutex_;
  std::deque<Entry> entries_;
  std::vector<uint8_t> ranges_; ///< for each counter, a bit for each range that it has been in
  std::map<uint64_t, size_t> way_numbers_;
  std::vector<std::vector<const Entry*>> ways_;
  std::set<uint32_t> focus_;
  std::vector<Use> uses_;
};

} // namespace tacit::api
