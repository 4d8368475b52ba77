#include "trace/native/row_batches.h"

#include <utility>

namespace tacit::trace {

void RowBatches::find_watchers(Samples& samples) const {
  samples.watchers.clear();
  for (const Layout::Object& object : samples.layout->objects) {
    samples.watchers.push_back(consumer_->watchers(*samples.layout->points[0], object.use));
  }
}

void RowBatches::change_consumer(RunConsumer& consumer) {
  consumer_ = &consumer;
  for (Samples& samples : samples_) {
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
    }
  }
  return *samples;
}

void RowBatches::hand_on(RawRows& rows) {
  const size_t bytes = rows.events.size() * sizeof(Event) + rows.words.size() * sizeof(int64_t) +
                       rows.elements.size();
  waiting_bytes_ -= bytes;
  ready_bytes_ += bytes;
  ready_.push_back(std::exchange(rows, {rows.point, rows.own, rows.from_entry}));
}

void RowBatches::hand_on_full(RawRows& rows) {
  hand_on(rows);
  // A point that has filled one block will fill the next.
  rows.words.reserve(ready_.back().words.size());
  rows.events.reserve(ready_.back().events.size());
}

void RowBatches::hand_on_all() {
  for (Samples& samples : samples_) {
    for (RawRows& rows : samples.rows) {
      if (!rows.events.empty()) {
        hand_on(rows);
      }
    }
  }
}

std::vector<RawRows> RowBatches::take() {
  ready_bytes_ = 0;
  return std::exchange(ready_, {});
}

} // namespace tacit::trace
