// The corpus: the sequences that a search mutates, and its statistics on each operation. All
// threads of a search share one.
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
struct OperationStats {
  bool is_noisy = false;
  uint32_t failures = 0; ///< in percent of its calls, on the reference version

  /// Whether it can be called on any object as an observer.
  [[nodiscard]] bool is_safe() const { return !is_noisy && failures < 2; }
};

class Corpus {
public:
  explicit Corpus(size_t operations) : uses_(operations) {}

  /// Whether some counter is in a range that it has never been in. Also clears the counters.
  bool has_new_coverage(std::span<uint8_t> counters);
  /// Takes an outcome on the reference version. Returns whether some operation was called validly
  /// for the first time.
  bool note_calls(const Sequence& sequence, const Outcome& outcome);
  /// `path_hash` identifies the path through the edited code, and is 0 for a sequence that misses
  /// it.
  void add(Entry entry, uint64_t path_hash);

  /// A random entry, or null if there is none. Entries never move or change.
  const Entry* pick(Random& rng, bool prefers_edit) const;
  [[nodiscard]] std::vector<Sequence> sequences_from(size_t first, size_t most) const;
  /// The operations that have run edited code.
  [[nodiscard]] std::vector<uint32_t> focus_operations() const;
  void add_focus(uint32_t operation);
  [[nodiscard]] bool was_called(size_t operation) const;

  /// Notes whether a result changed with the addresses of objects. An operation whose results
  /// mostly do, such as a hash, is noisy.
  void note_variation(uint32_t operation, bool has_varied);
  [[nodiscard]] std::vector<OperationStats> operation_stats() const;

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
  std::map<uint64_t, size_t> path_numbers_;
  std::vector<std::vector<const Entry*>> by_path_;
  std::set<uint32_t> focus_;
  std::vector<Use> uses_;
};

} // namespace tacit::api
