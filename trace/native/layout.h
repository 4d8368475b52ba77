// How the records of one function are laid out, and the reading and writing of their values.
#pragma once

#include "abi/wire.h"
#include "base/byte_reader.h"
#include "base/byte_writer.h"
#include "base/limits.h"
#include "trace/native/raw_rows.h"

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <cstring>

namespace tacit::trace {

struct Field {
  uint16_t slot;
  uint8_t width;
  bool is_sequence;
};

/// For each cell of an exit, the entry's cell that a counted call takes its value from, if any.
using Twins = std::vector<std::optional<uint16_t>>;

struct Layout {
  struct Object {
    uint64_t type;
    std::optional<size_t> address; ///< its cell on entry; a returned object has none
    std::optional<size_t> result;  ///< its cell on exit, if it is returned
    ObjectUse use;
  };
  std::string_view schema; ///< as the records hold it
  std::vector<PointPtr> points;
  std::vector<std::vector<Field>> fields; ///< of each probe
  size_t slot_count = 0;
  std::vector<Object> objects;
  bool is_plain = false; ///< its rows: see abi/repeats.h
  /// For each probe, the cells of its sequences, if they are.
  std::vector<std::vector<uint16_t>> sequences;
  Twins twins;
};

/// The result lasts as long as the process. Throws an Error if the schema is not valid.
const Layout& layout_of(std::string_view schema, base::Expansion& expansion);

/// For a function whose rows are plain. They never leave this process, so the layout's `schema` is
/// only a number, by which `layout_of` finds it.
const Layout& add_plain_layout(const FunctionSchema& schema, Twins twins);

struct RawSequence {
  Presence presence;
  uint64_t size;
  std::string_view elements;
};

[[gnu::always_inline]] inline RawSequence read_sequence(base::ByteReader& in, Field field) {
  const auto presence = in.fixed<Presence>();
  const uint64_t size = presence == Presence::missing ? 0 : in.varint();
  const bool is_present = presence == Presence::present;
  if (presence > Presence::too_long || (is_present && field.width == 0) ||
      size > abi::address_mask) {
    throw base::Error("a sequence is not valid");
  }
  return {presence, size, in.bytes(is_present ? size * field.width : 0)};
}

/// Brings the slot up to date. Returns false if the value is missing.
[[gnu::always_inline]] inline bool read_scalar(base::ByteReader& in, uint64_t& slot) {
  uint64_t folded = in.fixed<uint8_t>();
  if (folded == abi::missing_scalar) {
    return false;
  }
  if (folded > abi::greatest_small_step) {
    folded = in.little_endian(folded - abi::greatest_small_step);
  }
  slot += folded >> 1U ^ -(folded & 1U);
  return true;
}

/// Fills one part of a row from differences.
[[gnu::always_inline]] inline void read_values(base::ByteReader& source,
                                               std::span<const Field> fields, uint64_t* slots,
                                               int64_t* part, RawRows& rows) {
  base::ByteReader in = source; // a copy, which can stay in registers
  auto* presence = reinterpret_cast<Presence*>(part + fields.size());
  for (const Field field : fields) {
    if (field.is_sequence) {
      const RawSequence sequence = read_sequence(in, field);
      *part++ = static_cast<int64_t>(sequence.size);
      *presence++ = sequence.presence;
      append(rows.elements, sequence.elements);
      rows.has_gaps |= sequence.presence != Presence::present;
    } else if (read_scalar(in, slots[field.slot])) {
      *part++ = static_cast<int64_t>(slots[field.slot]);
      *presence++ = Presence::present;
    } else {
      *part++ = 0;
      *presence++ = Presence::missing;
      rows.has_gaps = true;
    }
  }
  source = in;
}

/// Checks the part of a plain row, and notes its gaps. Returns how many bytes its elements take.
size_t measure_plain_part(const Layout& layout, size_t probe, const int64_t* part, RawRows& rows);

inline void read_words(base::ByteReader& in, std::span<int64_t> words) {
  std::ranges::copy(in.bytes(words.size_bytes()), reinterpret_cast<char*>(words.data()));
}

/// Only brings the slots up to date.
[[gnu::always_inline]] inline void skip_values(base::ByteReader& source,
                                               std::span<const Field> fields, uint64_t* slots) {
  base::ByteReader in = source;
  for (const Field field : fields) {
    if (field.is_sequence) {
      read_sequence(in, field);
    } else {
      read_scalar(in, slots[field.slot]);
    }
  }
  source = in;
}

/// Writes the values of an entry so that `read_values` gives it back, starting from slots that are
/// all 0.
void write_values(base::ByteWriter& out, const Layout& layout, std::span<const int64_t> part,
                  std::string_view elements);

} // namespace tacit::trace
