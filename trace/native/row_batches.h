// The rows that have been decoded for each point, until there are enough to hand on.
#pragma once

#include "trace/native/layout.h"

#include <boost/unordered/unordered_flat_map.hpp>

#include <deque>
#include <vector>

namespace tacit::trace {

/// Of one function in one run.
struct Samples {
  const Layout* layout;
  std::vector<RawRows> rows;                         ///< for each point
  std::vector<std::vector<ObjectWatcher*>> watchers; ///< for each object
  /// Most calls come from where the last one did.
  struct {
    const Frame* caller = nullptr;
    uint32_t line = 0;
    const Frame* frame = nullptr;
  } last;
};

class RowBatches {
public:
  explicit RowBatches(RunConsumer& consumer) : consumer_(&consumer) {}

  [[nodiscard]] RunConsumer& consumer() const { return *consumer_; }
  void change_consumer(RunConsumer& consumer);

  Samples& samples_of(const Layout& layout);

  /// Counts the row that was just added, of that many words and bytes of elements.
  [[gnu::always_inline]] void end_row(RawRows& rows, size_t words, size_t element_bytes) {
    waiting_bytes_ += sizeof(Event) + words * sizeof(int64_t) + element_bytes;
    if (rows.events.size() == max_block_rows ||
        rows.words.size() + rows.elements.size() / 2 >= max_block_cells) {
      hand_on_full(rows);
    } else if (waiting_bytes_ > max_waiting_bytes) {
      hand_on_all();
    }
  }
  /// Even the rows that do not fill a block.
  void hand_on_all();

  [[nodiscard]] bool has_batch() const { return ready_bytes_ >= batch_bytes; }
  /// What has been handed on.
  std::vector<RawRows> take();

private:
  static constexpr size_t max_waiting_bytes = 32 * base::mebibyte;
  static constexpr size_t batch_bytes = 6 * base::mebibyte;

  void hand_on(RawRows& rows);
  void hand_on_full(RawRows& rows);
  void find_watchers(Samples& samples) const;

  RunConsumer* consumer_;
  std::deque<Samples> samples_;
  boost::unordered_flat_map<const Layout*, Samples*> by_layout_;
  size_t waiting_bytes_ = 0;
  std::vector<RawRows> ready_;
  size_t ready_bytes_ = 0;
};

} // namespace tacit::trace
