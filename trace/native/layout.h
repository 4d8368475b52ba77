// How the records of one function are laid out, and the reading and writing of their values.
#pragma once

#include "base/byte_reader.h"
#include "base/byte_writer.h"
#include "base/limits.h"
#include "trace/native/raw_rows.h"

#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace tacit::trace {

struct Field {
  uint16_t slot;
  uint8_t width;
  bool is_sequence;
};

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
};

/// The result lasts as long as the process. Throws an Error if the schema is not valid.
const Layout& layout_of(std::string_view schema, base::Expansion& expansion);

Presence read_sequence(base::ByteReader& in, Field field, int64_t& size, Buffer<char>& elements);

/// Fills one part of a row.
[[gnu::always_inline]] inline void read_values(base::ByteReader& source,
                                               std::span<const Field> fields, uint64_t* slots,
                                               int64_t* part, RawRows& rows) {
  base::ByteReader in = source; // a copy, which can stay in registers
  auto* presence = reinterpret_cast<Presence*>(part + fields.size());
  if (!fields.empty()) {
    part[words_for(fields.size()) - 1] = 0; // so that equal rows have equal bytes
  }
  for (const Field field : fields) {
    if (field.is_sequence) {
      source = in;
      *presence++ = read_sequence(source, field, *part++, rows.elements);
      rows.has_gaps = true;
      in = source;
      continue;
    }
    uint64_t folded = in.fixed<uint8_t>();
    if (folded == abi::missing_scalar) {
      *part++ = 0;
      *presence++ = Presence::missing;
      rows.has_gaps = true;
      continue;
    }
    if (folded > abi::greatest_small_step) {
      folded = in.little_endian(folded - abi::greatest_small_step);
    }
    *part++ = static_cast<int64_t>(slots[field.slot] += folded >> 1U ^ -(folded & 1U));
    *presence++ = Presence::present;
  }
  source = in;
}

/// Writes the values of an entry so that `read_values` gives it back, starting from slots that are
/// all 0.
void write_values(base::ByteWriter& out, const Layout& layout, std::span<const int64_t> part,
                  std::string_view elements);

} // namespace tacit::trace
