#include "inference/evidence/packed_rows.h"

#include "base/byte_reader.h"
#include "base/kernels.h"
#include "base/text.h"

#include <algorithm>
#include <cassert>

namespace tacit::inference {

using namespace base;
using namespace trace;

namespace {

bool is_address(const Variable& variable) {
  return variable.kind == Kind::pointer || variable.kind == Kind::opaque;
}

uint8_t* put_signed(uint8_t* out, int64_t value) {
  return base::put_varint(out,
                          static_cast<uint64_t>(value) << 1U ^ static_cast<uint64_t>(value >> 63));
}

int64_t take_signed(ByteReader& in) {
  const uint64_t bits = in.varint();
  return static_cast<int64_t>(bits >> 1U ^ -(bits & 1U));
}

size_t bytes_of_varints(std::string_view bytes, size_t count) {
  // Each has at least a byte, so that many can be looked through at once.
  size_t end = 0;
  while (count > 0) {
    const std::string_view piece = bytes.substr(end, count);
    end += count;
    count = static_cast<size_t>(
        std::ranges::count_if(piece, [](char byte) { return (byte & 0x80) != 0; }));
  }
  return end;
}

/// Numbers one row's addresses in the order that they come.
class Renumbering {
public:
  int64_t operator()(int64_t address) {
    if (address == 0) {
      return 0;
    }
    const auto* found = std::find(first_.data(), first_.data() + count_, address);
    if (found == first_.data() + count_ && count_ == first_.size()) {
      return others_.try_emplace(address, std::ssize(first_) + std::ssize(others_) + 1)
          .first->second;
    }
    if (found == first_.data() + count_) {
      first_[count_++] = address;
    }
    return found - first_.data() + 1;
  }

private:
  std::array<int64_t, 32> first_; // not initialised: only `count_` are read
  size_t count_ = 0;
  boost::unordered_flat_map<int64_t, int64_t> others_;
};

} // namespace

std::string_view pack_row(const Point& point, const Block& block, size_t row) {
  assert(block.columns.size() == point.variables.size() && row < block.rows() &&
         "the row is a sample of this point");
  static thread_local std::vector<uint8_t> buffer;
  size_t values = 2 * block.columns.size();
  for (const Column& column : block.columns) {
    values += column.starts.empty() ? 0 : column.sequence(row).size();
  }
  buffer.resize(std::max(buffer.size(), values * base::max_varint_bytes));
  Renumbering renumbered;
  uint8_t* out = buffer.data();
  for (size_t i = 0; i < block.columns.size(); ++i) {
    const Column& column = block.columns[i];
    const Variable& variable = point.variables[i];
    *out++ = static_cast<uint8_t>(column.presence[row]);
    if (column.presence[row] == Presence::missing) {
      continue;
    }
    const bool has_addresses = is_address(variable);
    if (!variable.is_sequence()) {
      out = put_signed(out, has_addresses ? renumbered(column.values[row]) : column.values[row]);
      continue;
    }
    out = put_signed(out, column.values[row]);
    for (const int64_t element : column.sequence(row)) {
      out = put_signed(out, has_addresses ? renumbered(element) : element);
    }
  }
  return {reinterpret_cast<const char*>(buffer.data()), static_cast<size_t>(out - buffer.data())};
}

uint32_t RowTable::add(std::string_view row) {
  constexpr uint32_t few = 8;
  const auto fresh = static_cast<uint32_t>(size());
  for (uint32_t number = 0; fresh <= few && number < fresh; ++number) {
    if ((*this)[number] == row) {
      return number;
    }
    if (fresh == few) {
      numbers_.emplace(hash_text((*this)[number]), number);
    }
  }
  const uint32_t number =
      fresh < few ? fresh : numbers_.emplace(hash_text(row), fresh).first->second;
  if (number == fresh) {
    ends_.push_back(bytes_.append(row).size());
  }
  return number;
}

std::vector<uint64_t> hash_rows(const Point& point, const Block& block) {
  std::vector<uint64_t> hashes(block.rows());
  for (size_t i = 0; i < block.columns.size(); ++i) {
    const Column& column = block.columns[i];
    if (!is_address(point.variables[i])) {
      hash_column(column, hashes);
      continue;
    }
    for (size_t row = 0; row < hashes.size(); ++row) {
      hashes[row] = 3 * hashes[row] + (column.values[row] == 0 ? 0 : 1);
    }
  }
  // A last round, so that sums of these hashes do not cancel.
  const std::vector<uint8_t> tags(hashes.size());
  const std::vector<int64_t> zeros(hashes.size());
  mix_values(hashes, zeros.data(), tags.data());
  return hashes;
}

void add_addresses(const Point& point, const Block& block, std::span<uint64_t> hashes) {
  for (size_t i = 0; i < block.columns.size(); ++i) {
    if (is_address(point.variables[i])) {
      hash_column(block.columns[i], hashes);
    }
  }
}

RowUnpacker::RowUnpacker(const Point& point)
    : point_(point), block_{.columns = std::vector<Column>(point.variables.size())},
      starts_(point.variables.size()) {
  for (size_t i = 0; i < point.variables.size(); ++i) {
    same_columns_.emplace_back(i);
  }
}

void RowUnpacker::add(std::string_view row) {
  add(row, point_, same_columns_);
}

void RowUnpacker::add(std::string_view row, const Point& from,
                      std::span<const std::optional<size_t>> columns) {
  assert(columns.size() == from.variables.size() && "each variable goes to a column, or to none");
  ByteReader in(row);
  block_.events.emplace_back();
  for (size_t i = 0; i < columns.size(); ++i) {
    const auto presence = in.fixed<Presence>();
    const int64_t value = presence == Presence::missing ? 0 : take_signed(in);
    const bool is_sequence = from.variables[i].is_sequence();
    const auto size = static_cast<size_t>(is_sequence && presence == Presence::present ? value : 0);
    ByteReader elements(in.bytes(bytes_of_varints(in.rest(), size)));
    const std::optional<size_t> index = columns[i];
    if (!index) {
      continue;
    }
    Column& column = block_.columns[*index];
    column.presence.push_back(presence);
    column.values.push_back(value);
    if (is_sequence) {
      const auto [known, is_new] =
          starts_[*index].try_emplace(elements.rest(), column.elements.size());
      column.starts.push_back(known->second);
      while (is_new && !elements.rest().empty()) {
        column.elements.push_back(take_signed(elements));
      }
    }
  }
  for (size_t i = 0; i < block_.columns.size(); ++i) {
    Column& column = block_.columns[i];
    if (column.presence.size() == block_.rows()) {
      continue;
    }
    column.presence.resize(block_.rows());
    column.values.resize(block_.rows());
    column.starts.resize(point_.variables[i].is_sequence() ? block_.rows() : 0);
  }
}

} // namespace tacit::inference
