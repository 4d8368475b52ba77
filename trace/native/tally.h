// Sums of one point's values, taken straight from the records. That costs a fraction of making
// rows.
#pragma once

#include "base/text.h"
#include "trace/native/layout.h"

namespace tacit::trace {

class Tally {
public:
  Tally(const Layout& layout, size_t probe);

  /// Reads what `read_values` does.
  [[gnu::always_inline]] void read(base::ByteReader& source, uint64_t* slots, uint32_t thread) {
    base::ByteReader in = source; // a copy, which can stay in registers
    for (Cell& cell : cells_) {
      if (cell.field.is_sequence) {
        const auto [presence, size, elements] = read_sequence(in, cell.field);
        const uint64_t hash = scatter(size << 2U | static_cast<uint64_t>(presence));
        cell.sum.add(cell.most == 1 || elements.empty() ? hash : hash ^ base::hash_text(elements));
      } else {
        uint64_t& slot = slots[cell.field.slot];
        cell.sum.add(read_scalar(in, slot) ? scatter(std::min(slot & cell.mask, cell.most))
                                           : hash_of_missing);
      }
    }
    source = in;
    ++samples_;
    threads_ |= thread;
  }

  void note_output() { has_written_ = true; }

  /// Gives the consumer the sums, if there are samples, and begins anew.
  void hand_on(RunConsumer& consumer);

private:
  struct Cell {
    Sum sum;
    uint64_t mask;
    uint64_t most; ///< 1 for an address
    Field field;
    uint32_t column;
  };
  static constexpr uint64_t hash_of_missing = 0xD6E8'FEB8'6659'FD93;

  static uint64_t scatter(uint64_t value) {
    constexpr uint64_t odd = 0x9E37'79B9'7F4A'7C15;
    const auto product = static_cast<unsigned __int128>(value + hash_of_missing) * odd;
    return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64U);
  }

  PointPtr point_;
  std::vector<Cell> cells_;
  uint64_t samples_ = 0;
  uint32_t threads_ = 0;
  bool has_written_ = false;
};

} // namespace tacit::trace
