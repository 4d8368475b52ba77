#include "trace/native/row_batches.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace tacit::trace {

void RowBatches::find_watchers(Samples& samples) {
  samples.watchers.clear();
  for (const Layout::Object& object : samples.layout->objects) {
    samples.watchers.push_back(consumer_->watchers(*samples.layout->points[0], object.use));
    for (ObjectWatcher* watcher : samples.watchers.back()) {
      if (HeapWatcher* heap = watcher->heap_watcher();
          heap != nullptr && std::ranges::count(heap_watchers_, heap) == 0) {
        heap_watchers_.push_back(heap);
      }
    }
  }
}

void RowBatches::change_consumer(RunConsumer& consumer) {
  consumer_ = &consumer;
  heap_watchers_.clear();
  delivery_ = consumer.delivery();
  max_waiting_bytes_ = delivery_ == Delivery::in_order ? batch_bytes : 48 * base::mebibyte;
  for (Samples& samples : samples_) {
    samples.last = {};
    find_watchers(samples);
  }
}

Samples& RowBatches::samples_of(const Layout& layout) {
  Samples*& samples = by_layout_[&layout];
  if (samples == nullptr) {
    samples = &samples_.emplace_back(Samples{&layout});
    find_watchers(*samples);
    for (size_t i = 0; i < layout.points.size(); ++i) {
      samples->rows.push_back(
          {layout.points[i], layout.fields[i].size(), i == 0 ? 0 : layout.fields[0].size()});
      if (delivery_ == Delivery::summed) {
        samples->tallies.emplace_back(layout, i);
      }
    }
  }
  return *samples;
}

void RowBatches::weigh_last(RawRows& rows, uint64_t weight) {
  const size_t lacking = rows.events.size() - rows.weights.size();
  std::fill_n(rows.weights.extend(lacking), lacking, 1);
  rows.weights.back() = weight;
}

void RowBatches::end_block(RawRows& rows) {
  const size_t words = rows.words.size();
  const size_t events = rows.events.size();
  hand_on(rows);
  // A point that has filled one block will fill the next.
  rows.words.reserve(words);
  rows.events.reserve(events);
}

void RowBatches::hand_on(RawRows& rows) {
  if (rows.events.empty()) {
    return;
  }
  const size_t bytes = rows.events.size() * sizeof(Event) + rows.words.size() * sizeof(int64_t) +
                       rows.elements.size();
  assert(bytes <= waiting_bytes_ && "each row was counted by end_row");
  waiting_bytes_ -= bytes;
  ready_bytes_ += bytes;
  ready_.rows.push_back(std::exchange(rows, {rows.point, rows.own, rows.from_entry}));
}

void RowBatches::add(Transfer transfer) {
  ready_bytes_ += sizeof transfer + transfer.bytes.size();
  ready_.transfers.push_back(std::move(transfer));
}

void RowBatches::hand_on_all() {
  for (Samples& samples : samples_) {
    std::ranges::for_each(samples.rows, std::bind_front(&RowBatches::hand_on, this));
  }
}

void RowBatches::hand_on_sums() {
  for (Samples& samples : samples_) {
    for (Tally& tally : samples.tallies) {
      tally.hand_on(*consumer_);
    }
  }
}

Batch RowBatches::take() {
  if (delivery_ == Delivery::in_order) {
    hand_on_all();
  }
  ready_bytes_ = 0;
  return std::exchange(ready_, {});
}

} // namespace tacit::trace
