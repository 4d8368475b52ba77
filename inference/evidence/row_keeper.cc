#include "inference/evidence/row_keeper.h"

#include "base/text.h"

#include <cassert>

namespace tacit::inference {

using namespace base;
using namespace trace;

namespace {

constexpr size_t sample_rows = 16;
constexpr size_t bytes_per_row = 1024;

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
  if ((rows_.size() > max_rows_ || rows_.bytes() > max_rows_ * bytes_per_row) &&
      !spans_calls(point_->kind)) {
    start_thinning(take_rows());
    // Even the witnesses may be many, and sieving them again and again would not help.
    max_rows_ = std::max({max_rows_, 2 * rows_.size(), 2 * rows_.bytes() / bytes_per_row});
  }
}

void RowKeeper::add_distinct(const Block& block, std::vector<uint64_t> hashes) {
  constexpr size_t few_rows = 16;
  if (block.rows() <= few_rows) {
    for (size_t row = 0; row < block.rows(); ++row) {
      counts_[number_of(pack_row(*point_, block, row))] += block.weight(row);
    }
    return;
  }
  if (numbers_.size() > 8 * max_rows_) {
    numbers_.clear();
  }
  add_addresses(*point_, block, hashes);
  for (size_t row = 0; row < hashes.size(); ++row) {
    const auto [known, is_new] = numbers_.try_emplace(hashes[row]);
    if (is_new) {
      known->second = number_of(pack_row(*point_, block, row));
    }
    counts_[known->second] += block.weight(row);
  }
}

uint32_t RowKeeper::number_of(std::string_view row) {
  const uint32_t number = rows_.add(row);
  counts_.resize(rows_.size());
  return number;
}

void RowKeeper::add_thinned(const Block& block, std::span<const uint64_t> hashes) {
  for (const uint32_t row : sieve_->add(block)) {
    counts_[number_of(pack_row(*point_, block, row))] = 1;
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

KeptRows RowKeeper::take_rows() {
  assert(counts_.size() == rows_.size() && "each distinct row has a count");
  KeptRows kept{
      {}, samples_, sieve_ != nullptr, std::make_unique<RowTable>(std::exchange(rows_, {}))};
  kept.rows.reserve(counts_.size());
  for (size_t number = 0; number < counts_.size(); ++number) {
    kept.rows.emplace_back((*kept.storage)[number], counts_[number]);
  }
  std::ranges::sort(kept.rows);
  counts_.clear();
  numbers_ = {};
  return kept;
}

void RowKeeper::start_thinning(const KeptRows& kept) {
  RowUnpacker unpacker(*point_);
  for (const auto& [row, count] : kept.rows) {
    unpacker.add(row);
  }
  sieve_ = std::make_unique<Sieve>(point_);
  const Block block = unpacker.take();
  add_thinned(block, hash_rows(*point_, block));
}

void RowKeeper::keep_lowest() {
  for (const auto& [hash, row] : lowest_) {
    counts_[number_of(row)] = 1;
  }
}

KeptRows RowKeeper::finish() {
  if (sieve_ != nullptr) {
    start_thinning(take_rows());
    keep_lowest();
  }
  KeptRows kept = take_rows();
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
  keeper.samples_ = kept.samples;
  keeper.start_thinning(kept);
  keeper.keep_lowest();
  kept = keeper.take_rows();
}

} // namespace tacit::inference
