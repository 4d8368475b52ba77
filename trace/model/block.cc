#include "trace/model/block.h"

#include "base/kernels.h"
#include "base/text.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <cassert>
#include <numeric>

namespace tacit::trace {

using namespace base;

void Column::add_row(const Column& from, size_t row) {
  assert(row < from.presence.size() && "the column was not read, or has no such row");
  presence.push_back(from.presence[row]);
  values.push_back(from.values[row]);
  if (!from.starts.empty()) {
    const std::span<const int64_t> sequence = from.sequence(row);
    starts.push_back(elements.size());
    elements.insert(elements.end(), sequence.begin(), sequence.end());
  }
}

void Column::add_text(std::string_view text) {
  begin_sequence(Presence::present, std::ssize(text));
  for (const char c : text) {
    elements.push_back(static_cast<unsigned char>(c));
  }
}

std::string Column::text(size_t row) const {
  return {sequence(row).begin(), sequence(row).end()};
}

bool Block::is_full() const {
  constexpr size_t rows_between_looks = 16;
  if (rows() % rows_between_looks != 0) {
    return false;
  }
  size_t cells = 0;
  for (const Column& column : columns) {
    cells += column.values.size() + column.elements.size();
  }
  return rows() >= max_block_rows || cells >= max_block_cells;
}

uint64_t Block::samples() const {
  return weights.empty() ? rows() : std::reduce(weights.begin(), weights.end());
}

uint64_t Block::sum(std::span<const uint64_t> numbers) const {
  assert((weights.empty() || weights.size() == numbers.size()) &&
         "each row has a weight, or none has");
  return weights.empty()
             ? std::reduce(numbers.begin(), numbers.end())
             : std::transform_reduce(numbers.begin(), numbers.end(), weights.begin(), uint64_t{0});
}

void Block::clear() {
  events.clear();
  for (Column& column : columns) {
    column.presence.clear();
    column.values.clear();
    column.starts.clear();
    column.elements.clear();
  }
}

void hash_column(const Column& column, std::span<uint64_t> hashes) {
  assert(column.values.size() >= hashes.size() && column.presence.size() >= hashes.size() &&
         "each row has a value and a presence");
  assert(column.starts.size() <= hashes.size() && "each sequence has a hash");
  mix_values(hashes, column.values.data(),
             reinterpret_cast<const uint8_t*>(column.presence.data()));
  std::span<const int64_t> last;
  uint64_t hash = 0;
  for (size_t row = 0; row < column.starts.size(); ++row) {
    const std::span<const int64_t> elements = column.sequence(row);
    if (row == 0 || elements.data() != last.data() || elements.size() != last.size()) {
      hash = hash_text({reinterpret_cast<const char*>(elements.data()), elements.size_bytes()});
      last = elements;
    }
    hashes[row] = hash + 3 * hashes[row];
  }
}

uint64_t sum_of_hashes(const Block& block, size_t column) {
  std::vector<uint64_t> hashes(block.rows());
  hash_column(block.columns[column], hashes);
  return block.sum(hashes);
}

Block select_rows(const Block& block, std::span<const uint32_t> rows) {
  Block result;
  for (const Column& from : block.columns) {
    Column& to = result.columns.emplace_back();
    if (from.presence.empty()) {
      continue;
    }
    to.presence.reserve(rows.size());
    to.values.reserve(rows.size());
    // Rows that share their elements go on doing so.
    boost::unordered_flat_map<std::pair<size_t, size_t>, size_t> moved;
    for (const uint32_t row : rows) {
      const size_t size = from.starts.empty() ? 0 : from.sequence(row).size();
      const size_t start =
          size == 0 ? to.elements.size()
                    : moved.try_emplace({from.starts[row], size}, to.elements.size()).first->second;
      if (start == to.elements.size()) {
        to.add_row(from, row);
      } else {
        to.begin_sequence(Presence::present, from.values[row]);
        to.starts.back() = start;
      }
    }
  }
  for (const uint32_t row : rows) {
    result.events.push_back(block.events[row]);
  }
  return result;
}

} // namespace tacit::trace
