#include "trace/native/raw_rows.h"

#include "abi/widening.h"
#include "base/kernels.h"
#include "base/parallel.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace tacit::trace {

using namespace base;

namespace {

/// Makes one block: of the point itself, or of a view of it.
class Transposer {
public:
  Transposer(const RawRows& raw, std::optional<size_t> view_index)
      : raw_(raw), point_(*raw.point), stride_(raw.stride()) {
    const ObjectView* view = view_index ? &point_.objects[*view_index] : nullptr;
    const std::span events(raw.events.data(), raw.events.size());
    const auto is_due = [&](const Event& event) {
      return (event.objects >> *view_index & 1U) != 0;
    };
    if (view == nullptr || view->always_due || std::ranges::all_of(events, is_due)) {
      rows_.resize(events.size());
      std::iota(rows_.begin(), rows_.end(), 0);
      block_.events.assign(events.begin(), events.end());
    } else {
      for (uint32_t row = 0; row < events.size(); ++row) {
        if (is_due(events[row])) {
          rows_.push_back(row);
          block_.events.push_back(events[row]);
        }
      }
    }
    for (size_t cell = 0; const Variable& variable : point_.variables) {
      cells_.push_back(cell);
      cell += variable.is_omitted ? 0 : 1;
    }
    columns_.resize(view == nullptr ? point_.variables.size() : 0);
    std::iota(columns_.begin(), columns_.end(), 0);
    if (view != nullptr) {
      columns_ = view->columns;
      block_.source = &point_;
    }
  }

  Block take() {
    if (!raw_.weights.empty()) {
      std::ranges::transform(rows_, std::back_inserter(block_.weights),
                             [&](uint32_t row) { return raw_.weights[row]; });
    }
    block_.columns.resize(columns_.size());
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (!point_.variables[columns_[i]].is_omitted) {
        fill(columns_[i], block_.columns[i]);
      }
    }
    if (std::ranges::any_of(columns_,
                            [&](size_t each) { return point_.variables[each].is_sequence(); })) {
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
    const size_t cell = cells_[variable];
    const bool is_own = cell < raw_.own;
    const int64_t* part = raw_.words.data() + (is_own ? 0 : words_for(raw_.own));
    const size_t index = is_own ? cell : cell - raw_.own;
    return {part + index,
            reinterpret_cast<const Presence*>(part + (is_own ? raw_.own : raw_.from_entry)) +
                index};
  }

  void fill(size_t variable, Column& column) const {
    column.presence.resize(rows_.size(), Presence::present);
    column.values.resize(rows_.size());
    if (cells_[variable] >= raw_.own + raw_.from_entry) {
      std::ranges::transform(block_.events, column.values.begin(), &Event::site);
      return;
    }
    const Cell cell = cell_of(variable);
    gather_rows(cell.value, stride_, rows_, column.values.data());
    if (!point_.variables[variable].is_sequence()) {
      abi::with_widening(
          encoding_of(point_.variables[variable]), point_.variables[variable].width,
          [&](auto widen) { std::ranges::transform(column.values, column.values.begin(), widen); });
    }
    if (raw_.has_gaps) {
      std::ranges::transform(rows_, column.presence.begin(),
                             [cell, bytes = stride_ * sizeof(int64_t)](uint32_t row) {
                               return cell.presence[row * bytes];
                             });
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
    for (size_t i = 0; i < point_.variables.size(); ++i) {
      if (point_.variables[i].is_sequence() && !point_.variables[i].is_omitted) {
        const auto column = static_cast<size_t>(std::ranges::find(columns_, i) - columns_.begin());
        sequences.push_back({cell_of(i), &point_.variables[i],
                             column < columns_.size() ? &block_.columns[column] : nullptr});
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
          abi::widen_elements(encoding_of(*variable), variable->width, bytes.data(),
                              std::span(column->elements).last(size));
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
  std::vector<size_t> cells_; ///< of each variable
  Block block_;
};

struct Strand {
  std::vector<std::pair<const RawRows*, std::optional<size_t>>> blocks; ///< each with its view
  size_t cells = 0;
};

} // namespace

void deliver(const Batch& batch, RunConsumer& consumer) {
  std::map<uint64_t, Strand> by_identity;
  const auto add = [&](const Point& point, const RawRows& raw, std::optional<size_t> view) {
    Strand& strand = by_identity[point.identity];
    strand.blocks.emplace_back(&raw, view);
    strand.cells += raw.events.size() * raw.stride();
  };
  for (const RawRows& raw : batch.rows) {
    add(*raw.point, raw, std::nullopt);
    for (size_t view = 0; view < raw.point->objects.size(); ++view) {
      if (const PointPtr& type = raw.point->objects[view].type;
          type != nullptr && consumer.wants(type)) {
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
  consumer.caught_up(batch.transfers);
}

} // namespace tacit::trace
