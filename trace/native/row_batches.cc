#include "trace/native/row_batches.h"
#include "base/text.h"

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
          {{layout.points[i], layout.fields[i].size(), i == 0 ? 0 : layout.fields[0].size()}});
      if (delivery_ == Delivery::summed) {
        samples->tallies.emplace_back(layout, i);
      }
    }
  }
  return *samples;
}

bool RowBatches::merge(PointRows& rows, size_t words, size_t element_bytes) {
  const size_t first_word = rows.words.size() - words;
  const size_t first_element = rows.elements.size() - element_bytes;
  const Event& event = rows.events.back();
  uint64_t hash = uint64_t{event.objects} << 16U | event.site;
  for (const int64_t word : rows.words.from(first_word)) {
    constexpr uint64_t odd = 0x9E37'79B9'7F4A'7C15;
    const auto product =
        static_cast<unsigned __int128>((hash + odd) ^ static_cast<uint64_t>(word)) * odd;
    hash = static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64U);
  }
  if (element_bytes > 0) {
    hash = base::mix_hash(hash, base::hash_text({&rows.elements[first_element], element_bytes}));
  }
  uint64_t*& weight = rows.by_hash[hash];
  if (weight == nullptr) {
    if (rows.weights.empty()) {
      rows.weights.reserve(max_block_rows); // so that they never move
    }
    *(weight = rows.weights.extend(1)) = 1;
    return false;
  }
  ++*weight;
  ++rows.repeats;
  rows.words.truncate(first_word);
  rows.elements.truncate(first_element);
  rows.events.truncate(rows.events.size() - 1);
  return true;
}

void RowBatches::end_block(PointRows& rows) {
  constexpr size_t most_held = 32;
  constexpr size_t blocks_to_rest = 512;
  const size_t words = rows.words.size();
  const size_t events = rows.events.size();
  if (rows.blocks_before_merging > 0) {
    rows.blocks_before_merging -= delivery_ == Delivery::weighted ? 1 : 0;
    hand_on(rows);
  } else if (rows.held.size() < most_held) {
    rows.held.push_back(std::exchange<RawRows>(rows, {rows.point, rows.own, rows.from_entry}));
  } else {
    rows.blocks_before_merging = 2 * rows.repeats < rows.by_hash.size() ? blocks_to_rest : 0;
    hand_on(rows);
  }
  // A point that has filled one block will fill the next.
  rows.words.reserve(words);
  rows.events.reserve(events);
}

void RowBatches::hand_on(PointRows& rows) {
  if (!rows.events.empty()) {
    rows.held.push_back(std::exchange<RawRows>(rows, {rows.point, rows.own, rows.from_entry}));
  }
  for (RawRows& block : rows.held) {
    const size_t bytes = block.events.size() * sizeof(Event) +
                         block.words.size() * sizeof(int64_t) + block.elements.size();
    waiting_bytes_ -= bytes;
    ready_bytes_ += bytes;
    ready_.rows.push_back(std::move(block));
  }
  rows.held.clear();
  rows.by_hash.clear();
  rows.repeats = 0;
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
