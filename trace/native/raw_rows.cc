#include "trace/native/raw_rows.h"

#include "abi/widening.h"
#include "base/kernels.h"
#include "base/parallel.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cassert>
#include <map>
#include <numeric>

namespace tacit::trace {

using namespace base;

namespace {

/// What a block of one point, or of one view of it, is made of. Short runs give many small blocks,
/// so this is worked out once, and their memory is used again.
struct BlockTemplate {
  struct Part {
    const Variable* variable;
    size_t cell;
    Column* column; ///< null for a sequence that is only stepped over
  };

  BlockTemplate(const Point& point, std::optional<size_t> view) {
    const std::vector<size_t>* chosen = view ? &point.objects[*view].columns : nullptr;
    block.columns.resize(view ? chosen->size() : point.variables.size());
    block.source = view ? &point : nullptr;
    for (size_t index = 0, cell = 0; index < point.variables.size(); ++index) {
      const Variable& variable = point.variables[index];
      if (variable.is_omitted) {
        continue;
      }
      const size_t place =
          view ? static_cast<size_t>(std::ranges::find(*chosen, index) - chosen->begin()) : index;
      const Part part{&variable, cell++,
                      place < block.columns.size() ? &block.columns[place] : nullptr};
      if (part.column != nullptr) {
        parts.push_back(part);
      }
      if (variable.is_sequence()) {
        sequences.push_back(part);
      }
    }
  }

  /// After a large block.
  void free_memory() {
    block.events = std::vector<Event>();
    block.weights = std::vector<uint64_t>();
    for (const Part& part : parts) {
      *part.column = Column();
    }
  }

  Block block;
  std::vector<Part> parts;
  std::vector<Part> sequences;
};

/// Fills one block.
class Transposer {
public:
  Transposer(const RawRows& raw, std::optional<size_t> view, BlockTemplate& reused,
             const std::vector<size_t>* read)
      : raw_(raw), read_(read), stride_(raw.stride()), template_(reused), block_(reused.block) {
    const std::span events(raw.events.data(), raw.events.size());
    const auto is_due = [&](const Event& event) { return (event.objects >> *view & 1U) != 0; };
    block_.events.clear();
    if (!view || raw.point->objects[*view].always_due || std::ranges::all_of(events, is_due)) {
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
  }

  const Block& fill_all() {
    block_.weights.clear();
    if (!raw_.weights.empty()) {
      std::ranges::transform(rows_, std::back_inserter(block_.weights),
                             [&](uint32_t row) { return raw_.weights[row]; });
    }
    for (const BlockTemplate::Part& part : template_.parts) {
      if (is_read(part)) {
        fill(*part.variable, part.cell, *part.column);
      } else if (!part.column->presence.empty()) {
        *part.column = Column();
      }
    }
    if (std::ranges::any_of(template_.sequences, std::bind_front(&Transposer::is_read, this))) {
      fill_elements();
    }
    return block_;
  }

private:
  /// Where a variable is in the first row.
  struct Cell {
    const int64_t* value;
    const Presence* presence;
  };

  [[nodiscard]] bool is_read(const BlockTemplate::Part& part) const {
    return part.column != nullptr &&
           (read_ == nullptr ||
            std::ranges::binary_search(*read_,
                                       static_cast<size_t>(part.column - block_.columns.data())));
  }

  [[nodiscard]] Cell cell_of(size_t cell) const {
    const bool is_own = cell < raw_.own;
    const int64_t* part = raw_.words.data() + (is_own ? 0 : words_in_part(raw_.own));
    const size_t index = is_own ? cell : cell - raw_.own;
    return {part + index,
            reinterpret_cast<const Presence*>(part + (is_own ? raw_.own : raw_.from_entry)) +
                index};
  }

  void fill(const Variable& variable, size_t index, Column& column) const {
    column.starts.clear();
    column.elements.clear();
    column.presence.assign(rows_.size(), Presence::present);
    column.values.resize(rows_.size());
    if (index >= raw_.own + raw_.from_entry) {
      std::ranges::transform(block_.events, column.values.begin(), &Event::site);
      return;
    }
    const Cell cell = cell_of(index);
    gather_rows(cell.value, stride_, rows_, column.values.data());
    if (!variable.is_sequence()) {
      abi::with_widening(encoding_of(variable), variable.width, [&](auto widen) {
        std::ranges::transform(column.values, column.values.begin(), widen);
      });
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
    sequences.reserve(template_.sequences.size());
    for (const BlockTemplate::Part& part : template_.sequences) {
      sequences.push_back(
          {cell_of(part.cell), part.variable, is_read(part) ? part.column : nullptr});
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
  const std::vector<size_t>* read_; ///< see RunConsumer::columns_read
  size_t stride_;
  BlockTemplate& template_;
  Block& block_;
  std::vector<uint32_t> rows_;
};

void deliver(const RawRows& raw, std::optional<size_t> view, RunConsumer& consumer) {
  assert(raw.words.size() == raw.events.size() * raw.stride() && "only whole rows are handed on");
  assert((raw.weights.empty() || raw.weights.size() == raw.events.size()) &&
         "each row has a weight, or none has");
  constexpr size_t most_kept_cells = 512;
  // The points of a layout last as long as the process.
  static thread_local boost::unordered_flat_map<std::pair<const Point*, size_t>,
                                                std::unique_ptr<BlockTemplate>>
      templates;
  std::unique_ptr<BlockTemplate>& known = templates[{raw.point.get(), view.value_or(SIZE_MAX)}];
  BlockTemplate& reused =
      known != nullptr ? *known : *(known = std::make_unique<BlockTemplate>(*raw.point, view));
  const PointPtr& point = view ? raw.point->objects[*view].type : raw.point;
  if (const Block& block = Transposer(raw, view, reused, consumer.columns_read(point)).fill_all();
      block.rows() > 0) {
    consumer.add(point, block);
  }
  if (raw.words.size() + raw.events.size() + raw.elements.size() > most_kept_cells) {
    reused.free_memory();
  }
}

struct PointWork {
  std::vector<std::pair<const RawRows*, std::optional<size_t>>> blocks; ///< each with its view
  size_t cells = 0;
};

} // namespace

void deliver(const Batch& batch, RunConsumer& consumer) {
  std::map<uint64_t, PointWork> by_identity;
  const auto add = [&](const Point& point, const RawRows& raw, std::optional<size_t> view) {
    PointWork& job = by_identity[point.identity];
    job.blocks.emplace_back(&raw, view);
    job.cells += raw.events.size() * raw.stride();
  };
  for (const RawRows& raw : batch.rows) {
    if (!is_shared(raw.point->kind) || consumer.wants(raw.point)) {
      add(*raw.point, raw, std::nullopt);
    }
    for (size_t view = 0; view < raw.point->objects.size(); ++view) {
      if (const PointPtr& type = raw.point->objects[view].type;
          type != nullptr && consumer.wants(type)) {
        add(*type, raw, view);
      }
    }
  }
  std::vector<const PointWork*> jobs;
  jobs.reserve(by_identity.size());
  for (const auto& [identity, job] : by_identity) {
    jobs.push_back(&job);
  }
  // With the longest first, the threads finish at about the same time.
  std::ranges::stable_sort(jobs, std::greater(), &PointWork::cells);
  parallel_for(jobs.size(), [&](size_t index) {
    for (const auto& [raw, view] : jobs[index]->blocks) {
      deliver(*raw, view, consumer);
    }
  });
  consumer.caught_up(batch.transfers);
}

} // namespace tacit::trace
