// The rows that have been decoded for each point, until there are enough to hand on.
#pragma once

#include "trace/native/tally.h"

#include <boost/unordered/unordered_flat_map.hpp>

#include <deque>

namespace tacit::trace {

/// Of one function in one run.
struct Samples {
  const Layout* layout;
  std::vector<RawRows> rows;                         ///< for each point
  std::vector<std::vector<ObjectWatcher*>> watchers; ///< for each object
  std::vector<Tally> tallies; ///< in place of rows, if the consumer takes sums
  /// Most calls come from where the last one did.
  struct {
    const Frame* caller = nullptr;
    uint32_t line = 0;
    const Frame* frame = nullptr;
    bool is_wanted = true;
  } last;
  /// The same for abi::Use.
  struct {
    uint32_t thread = 0;
    uint32_t caller = 0;
    uint32_t line = 0;
    const Frame* frame = nullptr;
  } last_use;
  const Frame* lone_frame = nullptr; ///< of a call whose callers are not known
};

class RowBatches {
public:
  explicit RowBatches(RunConsumer& consumer) { change_consumer(consumer); }

  [[nodiscard]] RunConsumer& consumer() const { return *consumer_; }
  void change_consumer(RunConsumer& consumer);

  [[nodiscard]] std::span<HeapWatcher* const> heap_watchers() const { return heap_watchers_; }
  Samples& samples_of(const Layout& layout);
  /// Counts the row that was just added, of that many words and bytes of elements.
  [[gnu::always_inline]] void end_row(RawRows& rows, size_t words, size_t element_bytes) {
    count_row(rows, words, element_bytes, 1);
    hand_on_if_too_much();
  }
  /// The same for the two rows of a call that came `weight` times.
  void end_call(RawRows& entries, size_t entry_bytes, RawRows& exits, size_t exit_bytes,
                uint64_t weight) {
    count_row(entries, entries.stride(), entry_bytes, weight);
    count_row(exits, exits.stride(), exit_bytes, weight);
    hand_on_if_too_much();
  }
  void add(Transfer transfer);
  /// Even the rows that do not fill a block.
  void hand_on_all();
  /// At the end of a run.
  void hand_on_sums();

  [[nodiscard]] bool has_batch() const { return ready_bytes_ >= batch_bytes; }
  /// What has been handed on.
  Batch take();

private:
  static constexpr size_t batch_bytes = 4 * base::mebibyte;

  [[gnu::always_inline]] void count_row(RawRows& rows, size_t words, size_t element_bytes,
                                        uint64_t weight) {
    if (weight != 1 || !rows.weights.empty()) {
      weigh_last(rows, weight);
    }
    waiting_bytes_ += sizeof(Event) + words * sizeof(int64_t) + element_bytes;
    if (rows.events.size() == max_block_rows ||
        rows.words.size() + rows.elements.size() / 2 >= max_block_cells) {
      end_block(rows);
    }
  }
  void hand_on_if_too_much() {
    if (waiting_bytes_ > max_waiting_bytes_) {
      hand_on_all();
    }
  }
  static void weigh_last(RawRows& rows, uint64_t weight);
  void end_block(RawRows& rows);
  void hand_on(RawRows& rows);
  void find_watchers(Samples& samples);

  RunConsumer* consumer_ = nullptr;
  Delivery delivery_ = Delivery::plain;
  size_t max_waiting_bytes_ = 0;
  std::deque<Samples> samples_;
  boost::unordered_flat_map<const Layout*, Samples*> by_layout_;
  std::vector<HeapWatcher*> heap_watchers_; ///< of all the watchers, each once
  size_t waiting_bytes_ = 0;
  Batch ready_;
  size_t ready_bytes_ = 0;
};

} // namespace tacit::trace
