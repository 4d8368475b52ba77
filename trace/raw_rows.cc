#include "trace/raw_rows.h"

#include "trace/parallel.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <numeric>

namespace tacit {
namespace {

/// Calls `use` with a function that takes a value of this variable from its wire form.
template <typename Use>
void with_widening(const Variable& variable, Use use) {
  const unsigned spare = 64 - 8 * std::max<unsigned>(variable.width, 1);
  if (variable.kind == Kind::real && variable.width == sizeof(float)) {
    use([](int64_t bits) { return real_bits(std::bit_cast<float>(static_cast<uint32_t>(bits))); });
  } else if (spare > 0 && variable.is_signed && variable.shape != Shape::text) {
    use([spare](int64_t bits) { return bits << spare >> spare; });
  } else {
    const uint64_t mask = variable.kind == Kind::pointer ? wire::address_mask : UINT64_MAX >> spare;
    use([mask](int64_t bits) { return bits & static_cast<int64_t>(mask); });
  }
}

template <typename Element, typename Widen>
void widen_all(const char* from, std::span<int64_t> to, Widen widen) {
  for (size_t i = 0; i < to.size(); ++i) {
    Element element;
    std::memcpy(&element, from + i * sizeof element, sizeof element);
    to[i] = widen(static_cast<int64_t>(element));
  }
}

void read_elements(const Variable& variable, const char* from, std::span<int64_t> to) {
  with_widening(variable, [&](auto widen) {
    switch (variable.width) {
    case sizeof(uint8_t):
      return widen_all<uint8_t>(from, to, widen);
    case sizeof(uint16_t):
      return widen_all<uint16_t>(from, to, widen);
    case sizeof(uint32_t):
      return widen_all<uint32_t>(from, to, widen);
    default:
      return widen_all<uint64_t>(from, to, widen);
    }
  });
}

/// Makes one block: of the point itself, or of a view of it.
class Transposer {
public:
  Transposer(const RawRows& raw, std::optional<size_t> view_index) : raw_(raw), point_(*raw.point), stride_(raw.stride()) {
    const ObjectView* view = view_index ? &point_.objects[*view_index] : nullptr;
    rows_.resize(raw.events.size());
    size_t count = 0;
    for (uint32_t row = 0; row < rows_.size(); ++row) {
      rows_[count] = row;
      count += view == nullptr || view->always_due ? 1 : raw.events[row].objects >> *view_index & 1U;
    }
    rows_.resize(count);
    columns_.resize(view == nullptr ? point_.variables.size() : 0);
    std::iota(columns_.begin(), columns_.end(), 0);
    if (view != nullptr) {
      columns_ = view->columns;
      block_.source = &point_;
    }
  }

  Block take() {
    if (rows_.size() == raw_.events.size()) {
      block_.events = raw_.events;
    } else {
      std::ranges::transform(rows_, std::back_inserter(block_.events), [&](uint32_t row) { return raw_.events[row]; });
    }
    block_.columns.resize(columns_.size());
    for (size_t i = 0; i < columns_.size(); ++i) {
      fill(columns_[i], block_.columns[i]);
    }
    if (std::ranges::any_of(columns_, [&](size_t each) { return point_.variables[each].is_sequence(); })) {
      fill_elements();
    }
    return std::move(block_);
  }

private:
  /// Where a variable is in the first row.
  struct Cell {
    const int64_t* value;
    const Presence* presence;
  };

  [[nodiscard]] Cell cell_of(size_t variable) const {
    const bool is_own = variable < raw_.own;
    const int64_t* part = raw_.words.data() + (is_own ? 0 : words_for(raw_.own));
    const size_t index = is_own ? variable : variable - raw_.own;
    return {part + index, reinterpret_cast<const Presence*>(part + (is_own ? raw_.own : raw_.from_entry)) + index};
  }

  void fill(size_t variable, Column& column) const {
    column.presence.resize(rows_.size(), Presence::present);
    column.values.resize(rows_.size());
    if (variable >= raw_.own + raw_.from_entry) {
      std::ranges::transform(block_.events, column.values.begin(), &Event::site);
      return;
    }
    // The pointers are local, because a store of a byte could otherwise change them.
    const auto copy = [cell = cell_of(variable), rows = std::span(rows_), stride = stride_, values = column.values.data(),
                       presence = column.presence.data()](auto widen) {
      for (size_t i = 0; i < rows.size(); ++i) {
        const size_t at = rows[i] * stride;
        values[i] = widen(cell.value[at]);
        presence[i] = cell.presence[at * sizeof(int64_t)];
      }
    };
    if (point_.variables[variable].is_sequence()) {
      copy(std::identity());
    } else {
      with_widening(point_.variables[variable], copy);
    }
  }

  void fill_elements() {
    struct Sequence {
      Cell cell;
      const Variable* variable;
      Column* column; ///< null if it is not wanted
      std::string_view last;
    };
    std::vector<Sequence> sequences;
    for (size_t i = 0; i < raw_.own + raw_.from_entry; ++i) {
      if (point_.variables[i].is_sequence()) {
        const auto column = static_cast<size_t>(std::ranges::find(columns_, i) - columns_.begin());
        sequences.push_back({cell_of(i), &point_.variables[i], column < columns_.size() ? &block_.columns[column] : nullptr});
      }
    }
    const char* next = raw_.elements.data();
    auto wanted = rows_.begin();
    for (size_t row = 0; wanted != rows_.end(); wanted += *wanted == row ? 1 : 0, ++row) {
      for (auto& [cell, variable, column, last] : sequences) {
        const bool is_present = cell.presence[row * stride_ * sizeof(int64_t)] == Presence::present;
        const auto size = static_cast<size_t>(is_present ? cell.value[row * stride_] : 0);
        const std::string_view bytes(next, size * variable->width);
        next += bytes.size();
        if (column == nullptr || *wanted != row) {
          continue;
        }
        // A sequence is often what it was in the last sample, and then shares those elements.
        if (size > 0 && bytes != last) {
          column->elements.resize(column->elements.size() + size);
          read_elements(*variable, bytes.data(), std::span(column->elements).last(size));
          last = bytes;
        }
        column->starts.push_back(column->elements.size() - size);
      }
    }
  }

  const RawRows& raw_;
  const Point& point_;
  size_t stride_;
  std::vector<uint32_t> rows_;
  std::vector<size_t> columns_;
  Block block_;
};

struct Strand {
  std::vector<std::pair<const RawRows*, std::optional<size_t>>> blocks; ///< each with its view
  size_t cells = 0;
};

} // namespace

void deliver(std::span<const RawRows> batch, RunConsumer& consumer) {
  std::map<uint64_t, Strand> by_identity;
  const auto add = [&](const Point& point, const RawRows& raw, std::optional<size_t> view) {
    Strand& strand = by_identity[point.identity];
    strand.blocks.emplace_back(&raw, view);
    strand.cells += raw.events.size() * point.variables.size();
  };
  for (const RawRows& raw : batch) {
    add(*raw.point, raw, std::nullopt);
    for (size_t view = 0; view < raw.point->objects.size(); ++view) {
      if (const PointPtr& type = raw.point->objects[view].type) {
        add(*type, raw, view);
      }
    }
  }
  std::vector<const Strand*> strands;
  strands.reserve(by_identity.size());
  for (const auto& [identity, strand] : by_identity) {
    strands.push_back(&strand);
  }
  // With the longest first, the threads finish at about the same time.
  std::ranges::stable_sort(strands, std::greater(), &Strand::cells);
  parallel_for(strands.size(), [&](size_t index) {
    for (const auto& [raw, view] : strands[index]->blocks) {
      if (const Block block = Transposer(*raw, view).take(); block.rows() > 0) {
        consumer.add(view ? raw->point->objects[*view].type : raw->point, block);
      }
    }
  });
}

} // namespace tacit
