// Samples of one point, stored by column.
#pragma once

#include "abi/values.h"
#include "trace/model/point.h"

#include <bit>
#include <span>

namespace tacit::trace {

using abi::Presence;

/// Every value takes 64 bits: an integer extended by its sign, or the bits of a double.
struct Column {
  std::vector<Presence> presence;
  std::vector<int64_t> values; ///< a sequence's size; 0 where missing
  std::vector<size_t> starts;  ///< of each row's elements; only for sequences
  std::vector<int64_t> elements;

  void add_scalar(std::optional<int64_t> value) {
    presence.push_back(value ? Presence::present : Presence::missing);
    values.push_back(value.value_or(0));
  }

  /// If the sequence is present, the caller appends its `size` elements.
  void begin_sequence(Presence state, int64_t size) {
    presence.push_back(state);
    values.push_back(size);
    starts.push_back(elements.size());
  }

  [[nodiscard]] std::span<const int64_t> sequence(size_t row) const {
    const bool present = presence[row] == Presence::present;
    return {elements.data() + starts[row], present ? static_cast<size_t>(values[row]) : 0};
  }

  /// A sequence that is too long may be of a size that is not known.
  [[nodiscard]] bool has_size(size_t row) const {
    return presence[row] != Presence::missing &&
           (presence[row] != Presence::too_long || values[row] != 0);
  }
  void add_row(const Column& from, size_t row);
  void add_text(std::string_view text);
  [[nodiscard]] std::string text(size_t row) const;
};

inline int64_t real_bits(double value) {
  return std::bit_cast<int64_t>(value);
}

/// A report shows no more, so a frame need not know more.
inline constexpr uint32_t max_callers = 8;

/// A function on the call stack. Frames live as long as the run is being read.
struct Frame {
  const Point* entry = nullptr;
  const Frame* caller = nullptr;
  uint32_t call_line = 0; ///< where the caller called it, or 0 if the trace does not say
  uint32_t callers = 0;   ///< how many are known
};

/// When and where a sample was taken.
struct Event {
  uint64_t order = 0; ///< among the samples of the run
  uint64_t call = 0;  ///< the call's number in its thread, or a table's line
  const Frame* frame = nullptr;
  uint32_t thread = 0;
  uint16_t objects = 0; ///< see Point::objects
  uint16_t site = 0;    ///< of an exit
};

/// A block is handed on when it has this many rows or values, which fit a core's cache.
inline constexpr size_t max_block_rows = 2048;
inline constexpr size_t max_block_cells = size_t{1} << 16U;

struct Block {
  std::vector<Column> columns;
  std::vector<Event> events;
  /// How many equal samples each row stands for, with the event of the first. Empty if each is one.
  std::vector<uint64_t> weights;
  /// For samples of a type or of the program: the function's point that they were taken at.
  const Point* source = nullptr;

  [[nodiscard]] size_t rows() const { return events.size(); }
  [[nodiscard]] uint64_t weight(size_t row) const { return weights.empty() ? 1 : weights[row]; }
  [[nodiscard]] uint64_t samples() const;
  /// Of a number for each row, counted by its weight.
  [[nodiscard]] uint64_t sum(std::span<const uint64_t> numbers) const;
  /// Whether it is time to hand the block on.
  [[nodiscard]] bool is_full() const;
  void clear();
};

/// Mixes one column into the hash of each row.
void hash_column(const Column& column, std::span<uint64_t> hashes);

/// The same in whatever order the rows are.
uint64_t sum_of_hashes(const Block& block, size_t column);

Block select_rows(const Block& block, std::span<const uint32_t> rows);

} // namespace tacit::trace
