// Keeps what one run showed at one point, in bounded memory: every distinct sample while there are
// few, and after that the witnesses of a Sieve and a small sample that does not depend on order.
#pragma once

#include "inference/evidence/packed_rows.h"
#include "inference/evidence/sieve.h"

#include <boost/unordered/unordered_flat_map.hpp>

#include <map>

namespace tacit::inference {

struct KeptRows {
  /// Packed and sorted, with how often each came.
  std::vector<std::pair<std::string_view, uint64_t>> rows;
  uint64_t samples = 0;
  bool is_thinned = false;
  std::unique_ptr<RowTable> storage; ///< of the rows, unless they lie elsewhere
};

/// Leaves only the witnesses and the small sample.
void thin(const trace::PointPtr& point, KeptRows& kept);

class RowKeeper {
public:
  /// It starts to thin beyond `max_rows` distinct samples.
  RowKeeper(trace::PointPtr point, size_t max_rows)
      : point_(std::move(point)), max_rows_(max_rows) {}

  void add(const trace::Block& block);
  KeptRows finish();
  /// Of all the samples, whatever their order and addresses. Valid after `finish`.
  [[nodiscard]] uint64_t hash() const { return hash_; }

private:
  friend void thin(const trace::PointPtr& point, KeptRows& kept);

  void add_distinct(const trace::Block& block, std::vector<uint64_t> hashes);
  void add_thinned(const trace::Block& block, std::span<const uint64_t> hashes);
  uint32_t number_of(std::string_view row);
  /// Passes the rows through a new Sieve, and keeps only its witnesses.
  void start_thinning(const KeptRows& kept);
  void keep_lowest();
  KeptRows take_rows();

  trace::PointPtr point_;
  size_t max_rows_;
  uint64_t samples_ = 0;
  uint64_t hash_ = 0;
  RowTable rows_;
  std::vector<uint64_t> counts_;                          ///< of each of those
  boost::unordered_flat_map<uint64_t, uint32_t> numbers_; ///< by hash, so a repeat is not packed
  std::unique_ptr<Sieve> sieve_;
  std::map<uint64_t, std::string> lowest_; ///< the rows with the lowest hashes
};

} // namespace tacit::inference
