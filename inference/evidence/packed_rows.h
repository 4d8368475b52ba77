// A sample as a short string, so that equal samples can be found and many can be kept.
#pragma once

#include "trace/model/block.h"

#include <boost/unordered/unordered_flat_map.hpp>

#include <ranges>

namespace tacit::inference {

/// Addresses are renumbered within the row, which keeps only which are null and which are equal.
/// The result lasts until the thread packs another.
std::string_view pack_row(const trace::Point& point, const trace::Block& block, size_t row);

/// A hash of each row, in which a pointer counts only as null or not.
std::vector<uint64_t> hash_rows(const trace::Point& point, const trace::Block& block);

/// Makes those hashes tell apart rows that differ in their addresses.
void add_addresses(const trace::Point& point, const trace::Block& block,
                   std::span<uint64_t> hashes);

/// Packed rows, each stored once and numbered in the order that they came.
class RowTable {
public:
  /// Returns its number. Views of earlier rows become void.
  uint32_t add(std::string_view row);
  [[nodiscard]] std::string_view operator[](size_t number) const {
    const size_t begin = number == 0 ? 0 : ends_[number - 1];
    return {&bytes_[begin], ends_[number] - begin};
  }
  [[nodiscard]] auto all() const {
    return std::views::iota(size_t{0}, size()) |
           std::views::transform([this](size_t number) { return (*this)[number]; });
  }
  [[nodiscard]] size_t size() const { return ends_.size(); }
  [[nodiscard]] size_t bytes() const { return bytes_.size(); }

private:
  std::string bytes_;
  std::vector<size_t> ends_;
  boost::unordered_flat_map<uint64_t, uint32_t> numbers_; ///< by hash, once there are many
};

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
