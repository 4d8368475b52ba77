// Keeps what one run showed at one point, in bounded memory: every distinct sample while there are
// few, and after that the witnesses of a Sieve and a small sample that does not depend on order.
#pragma once

#include "inference/evidence/sieve.h"

#include <boost/unordered/unordered_flat_map.hpp>

#include <map>

namespace tacit::inference {

struct KeptRows {
  std::vector<std::pair<std::string, uint64_t>>
      rows; ///< packed and sorted, with how often each came
  uint64_t samples = 0;
  bool is_thinned = false;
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
  /// Passes the rows that are kept through a new Sieve.
  void start_thinning();

  trace::PointPtr point_;
  size_t max_rows_;
  uint64_t samples_ = 0;
  uint64_t hash_ = 0;
  size_t bytes_ = 0;
  std::map<std::string, uint64_t> rows_;
  boost::unordered_flat_map<uint64_t, uint64_t*> counts_; ///< by hash, so a repeat is not packed
  std::unique_ptr<Sieve> sieve_;
  std::map<uint64_t, std::string> lowest_; ///< the rows with the lowest hashes
};

} // namespace tacit::inference
