#include "inference/row_keeper.h"

#include "inference/packed_rows.h"
#include "trace/text.h"

namespace tacit {
namespace {

constexpr size_t sample_rows = 16;
constexpr size_t bytes_per_row = 4096;

} // namespace

void RowKeeper::add(const Block& block) {
  samples_ += block.rows();
  if (sieve_ == nullptr) {
    add_distinct(block);
  } else {
    add_thinned(block);
  }
  if (rows_.size() > max_rows_ || bytes_ > max_rows_ * bytes_per_row) {
    start_thinning();
    // Even the witnesses may be many, and sieving them again and again would not help.
    max_rows_ = std::max({max_rows_, 2 * rows_.size(), 2 * bytes_ / bytes_per_row});
  }
}

void RowKeeper::add_distinct(const Block& block) {
  if (counts_.size() > 8 * max_rows_) {
    counts_.clear();
  }
  const std::vector<uint64_t> hashes = hash_rows(*point_, block, true);
  for (size_t row = 0; row < hashes.size(); ++row) {
    uint64_t*& count = counts_[hashes[row]];
    if (count == nullptr) {
      const auto [entry, is_new] = rows_.try_emplace(pack_row(*point_, block, row));
      bytes_ += is_new ? entry->first.size() : 0;
      count = &entry->second;
    }
    ++*count;
  }
}

void RowKeeper::add_thinned(const Block& block) {
  for (const uint32_t row : sieve_->add(block)) {
    bytes_ += rows_.try_emplace(pack_row(*point_, block, row), 1).first->first.size();
  }
  const std::vector<uint64_t> hashes = hash_rows(*point_, block, false);
  for (size_t row = 0; row < hashes.size(); ++row) {
    if ((lowest_.size() < sample_rows || hashes[row] < lowest_.rbegin()->first) &&
        !lowest_.contains(hashes[row])) {
      lowest_[hashes[row]] = pack_row(*point_, block, row);
      lowest_.erase(lowest_.size() > sample_rows ? std::prev(lowest_.end()) : lowest_.end(),
                    lowest_.end());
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
  add_thinned(unpacker.take());
}

KeptRows RowKeeper::finish() {
  hash_ = samples_;
  if (sieve_ != nullptr) {
    start_thinning();
    for (const auto& [hash, row] : lowest_) {
      rows_.try_emplace(row, 1);
      hash_ = mix_hash(hash_, hash);
    }
  }
  KeptRows kept{{rows_.begin(), rows_.end()}, samples_, sieve_ != nullptr};
  for (const auto& [row, count] : kept.rows) {
    hash_ = kept.is_thinned ? hash_ : mix_hash(hash_, hash_text(row, count));
  }
  return kept;
}

void thin(const PointPtr& point, KeptRows& kept) {
  if (kept.is_thinned || kept.rows.size() <= sample_rows) {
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

} // namespace tacit
