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

namespace {

template <typename T>
std::vector<T> picked(const std::vector<T>& all, std::span<const uint32_t> rows) {
  std::vector<T> some(all.empty() ? 0 : rows.size());
  for (size_t i = 0; i < some.size(); ++i) {
    some[i] = all[rows[i]];
  }
  return some;
}

/// Copies the elements that the column's rows point to. Rows that share theirs go on doing so.
void take_elements(Column& column, const std::vector<int64_t>& from) {
  boost::unordered_flat_map<std::pair<size_t, size_t>, size_t> moved;
  for (size_t row = 0; row < column.starts.size(); ++row) {
    const size_t size =
        column.presence[row] == Presence::present ? static_cast<size_t>(column.values[row]) : 0;
    const size_t start = column.starts[row];
    const auto [place, is_new] = moved.try_emplace({start, size}, column.elements.size());
    if (is_new) {
      const auto sequence = std::span(from).subspan(start, size);
      column.elements.insert(column.elements.end(), sequence.begin(), sequence.end());
    }
    column.starts[row] = place->second;
  }
}

} // namespace

Block select_rows(const Block& block, std::span<const uint32_t> rows) {
  Block result{.events = picked(block.events, rows)};
  for (const Column& from : block.columns) {
    Column& to = result.columns.emplace_back();
    to.presence = picked(from.presence, rows);
    to.values = picked(from.values, rows);
    to.starts = picked(from.starts, rows);
    // Copying all the elements is quicker than finding out which few are not needed.
    if (2 * rows.size() > block.rows()) {
      to.elements = from.elements;
    } else {
      take_elements(to, from.elements);
    }
  }
  return result;
}

} // namespace tacit::trace
