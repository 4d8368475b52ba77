// A sample as a short string, so that equal samples can be found and many can be kept.
#pragma once

#include "trace/model/block.h"

#include <boost/unordered/unordered_flat_map.hpp>

namespace tacit::inference {

/// Addresses are renumbered within the row, which keeps only which are null and which are equal.
std::string pack_row(const trace::Point& point, const trace::Block& block, size_t row);

/// A hash of each row, in which a pointer counts only as null or not.
std::vector<uint64_t> hash_rows(const trace::Point& point, const trace::Block& block);

/// Makes those hashes tell apart rows that differ in their addresses.
void add_addresses(const trace::Point& point, const trace::Block& block,
                   std::span<uint64_t> hashes);

/// Unpacks rows into a block. Equal sequences share their elements, so the rows must outlive it.
class RowUnpacker {
public:
  explicit RowUnpacker(const trace::Point& point);

  /// The row is of the point `from`, whose variable i goes to `columns[i]`, if anywhere.
  void add(std::string_view row, const trace::Point& from,
           std::span<const std::optional<size_t>> columns);
  void add(std::string_view row);
  trace::Block take() { return std::move(block_); }

private:
  const trace::Point& point_;
  trace::Block block_;
  std::vector<std::optional<size_t>> same_columns_;
  std::vector<boost::unordered_flat_map<std::string_view, size_t>> starts_;
};

} // namespace tacit::inference
