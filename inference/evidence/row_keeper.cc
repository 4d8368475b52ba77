#include "inference/evidence/row_keeper.h"

#include "base/text.h"
#include "inference/evidence/packed_rows.h"

namespace tacit::inference {

using namespace base;
using namespace trace;

namespace {

constexpr size_t sample_rows = 16;
constexpr size_t bytes_per_row = 4096;

} // namespace

void RowKeeper::add(const Block& block) {
  samples_ += block.samples();
  const std::vector<uint64_t> hashes = hash_rows(*point_, block);
  hash_ += block.sum(hashes);
  if (sieve_ == nullptr) {
    add_distinct(block, hashes);
  } else {
    add_thinned(block, hashes);
  }
  // Samples that span calls have been sieved already.
  if ((rows_.size() > max_rows_ || bytes_ > max_rows_ * bytes_per_row) &&
      !spans_calls(point_->kind)) {
    start_thinning();
    // Even the witnesses may be many, and sieving them again and again would not help.
    max_rows_ = std::max({max_rows_, 2 * rows_.size(), 2 * bytes_ / bytes_per_row});
  }
}

void RowKeeper::add_distinct(const Block& block, std::vector<uint64_t> hashes) {
  if (counts_.size() > 8 * max_rows_) {
    counts_.clear();
  }
  add_addresses(*point_, block, hashes);
  for (size_t row = 0; row < hashes.size(); ++row) {
    uint64_t*& count = counts_[hashes[row]];
    if (count == nullptr) {
      const auto [entry, is_new] = rows_.try_emplace(pack_row(*point_, block, row));
      bytes_ += is_new ? entry->first.size() : 0;
      count = &entry->second;
    }
    *count += block.weight(row);
  }
}

void RowKeeper::add_thinned(const Block& block, std::span<const uint64_t> hashes) {
  for (const uint32_t row : sieve_->add(block)) {
    bytes_ += rows_.try_emplace(pack_row(*point_, block, row), 1).first->first.size();
  }
  const auto limit = [&] {
    return lowest_.size() < sample_rows ? UINT64_MAX : lowest_.rbegin()->first;
  };
  uint64_t below = limit();
  for (size_t row = 0; row < hashes.size(); ++row) {
    if (hashes[row] < below && !lowest_.contains(hashes[row])) {
      lowest_[hashes[row]] = pack_row(*point_, block, row);
      if (lowest_.size() > sample_rows) {
        lowest_.erase(std::prev(lowest_.end()));
      }
      below = limit();
    }
  }
}

void RowKeeper::start_thinning() {
  const std::map<std::string, uint64_t> kept = std::exchange(rows_, {});
  RowUnpacker unpacker(*point_);
  for (const auto& [row, count] : kept) {
    unpacker.add(row);
  }
  counts_ = {};
  bytes_ = 0;
  sieve_ = std::make_unique<Sieve>(point_);
  const Block block = unpacker.take();
  add_thinned(block, hash_rows(*point_, block));
}

KeptRows RowKeeper::finish() {
  if (sieve_ != nullptr) {
    start_thinning();
    for (const auto& [hash, row] : lowest_) {
      rows_.try_emplace(row, 1);
    }
  }
  KeptRows kept{{rows_.begin(), rows_.end()}, samples_, sieve_ != nullptr};
  // Unlike the samples' hashes, the packed rows tell which pointers are equal.
  for (const auto& [row, count] : kept.rows) {
    hash_ = kept.is_thinned ? hash_ : mix_hash(hash_, hash_text(row, count));
  }
  return kept;
}

void thin(const PointPtr& point, KeptRows& kept) {
  if (kept.is_thinned || kept.rows.size() <= sample_rows || spans_calls(point->kind)) {
    return;
  }
  RowKeeper keeper(point, 0);
  keeper.rows_.insert(kept.rows.begin(), kept.rows.end());
  keeper.start_thinning();
  for (const auto& [hash, row] : keeper.lowest_) {
    keeper.rows_.try_emplace(row, 1);
  }
  kept = {{keeper.rows_.begin(), keeper.rows_.end()}, kept.samples, true};
}

} // namespace tacit::inference
