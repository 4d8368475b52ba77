#include "trace/record/call_keys.h"

#include <algorithm>
#include <ranges>

namespace tacit::trace {

namespace {

using SequenceRole = abi::CallKey::Sequence::Role;

/// A variable that is recorded, on entry or on exit.
struct KeyCell {
  const Variable* variable;
  const abi::Step* step;
  uint16_t word;
  uint32_t presence;
  const KeyCell* twin = nullptr; ///< on entry, if it surely has the same value
};

std::vector<KeyCell> cells_of(const Description& description, size_t probe, size_t first_word) {
  std::vector<KeyCell> cells;
  auto steps = description.steps[probe] |
               std::views::filter([](const abi::Step& each) { return abi::gives_value(each.op); });
  const auto count = static_cast<size_t>(std::ranges::distance(steps));
  auto step = steps.begin();
  for (const Variable& variable : description.schema.probes[probe].variables) {
    if (!variable.is_omitted) {
      cells.push_back(
          {&variable, &*step++, static_cast<uint16_t>(first_word + cells.size()),
           static_cast<uint32_t>((first_word + count) * sizeof(uint64_t) + cells.size())});
    }
  }
  return cells;
}

bool is_read_alike(const KeyCell& a, const KeyCell& b) {
  const auto way = [](const KeyCell& cell) {
    return std::tie(cell.variable->path, cell.variable->length, cell.variable->origin,
                    cell.variable->width, cell.step->op, cell.step->flags, cell.step->width,
                    cell.step->count);
  };
  return way(a) == way(b);
}

class KeyPlanner {
public:
  KeyPlanner(const Description& description, const Twins& twins)
      : exit_(cells_of(description, abi::exit_probe, 0)),
        entry_(cells_of(description, abi::entry_probe, abi::words_in_part(exit_.size()))) {
    for (size_t cell = 0; cell < twins.size(); ++cell) {
      if (const std::optional<uint16_t> twin = twins[cell]) {
        exit_[cell].twin = &entry_[*twin];
      }
    }
  }

  void add_all() {
    for (const std::vector<KeyCell>* cells : {&entry_, &exit_}) {
      for (const KeyCell& cell : *cells) {
        values_.insert(source_of(cell));
        elements_.insert(source_of(cell));
      }
    }
  }

  /// For each column of an entry or an exit. It is null if there is no cell, as for the return
  /// site.
  [[nodiscard]] std::vector<const KeyCell*> cells_at(const Point& point) const {
    const size_t own = point.kind == PointKind::exit ? exit_.size() : 0;
    std::vector<const KeyCell*> cells;
    size_t next = 0;
    for (const Variable& variable : point.variables) {
      const bool has_cell = !variable.is_omitted && next < own + entry_.size();
      cells.push_back(!has_cell ? nullptr
                                : source_of(next < own ? exit_[next] : entry_[next - own]));
      next += has_cell ? 1 : 0;
    }
    return cells;
  }

  void add(const Distinctions& distinctions, std::span<const KeyCell* const> cells) {
    for (const size_t column : distinctions.values) {
      values_.insert(cells[column]);
    }
    for (const size_t column : distinctions.elements) {
      values_.insert(cells[column]);
      elements_.insert(cells[column]);
    }
    for (const Distinctions::Sum& sum : distinctions.signs) {
      add_sign(sum, cells);
    }
  }

  KeyPlan finish() {
    KeyPlan plan;
    for (const std::vector<KeyCell>* cells : {&entry_, &exit_}) {
      for (const KeyCell& cell : *cells | std::views::filter(std::not_fn(&KeyCell::twin))) {
        add_cell(cell, plan);
      }
    }
    if (std::ranges::all_of(plan.sequences,
                            [](auto& each) { return each.role == SequenceRole::values; })) {
      plan.sequences.clear();
    }
    for (const Distinctions::Sum& sum : signs_) {
      add_sum(sum, plan);
    }
    return plan;
  }

private:
  static const KeyCell* source_of(const KeyCell& cell) {
    return cell.twin != nullptr ? cell.twin : &cell;
  }

  [[nodiscard]] const KeyCell& cell_at(size_t word) const {
    return word < exit_.size() ? exit_[word] : entry_[word - entry_[0].word];
  }

  void add_sign(const Distinctions::Sum& sum, std::span<const KeyCell* const> cells) {
    Distinctions::Sum of_words{.constant = sum.constant};
    if (std::ranges::all_of(sum.factors,
                            [&](auto& each) { return cells[each.first] != nullptr; })) {
      for (const auto& [column, factor] : sum.factors) {
        of_words.factors[cells[column]->word] += factor;
      }
      std::erase_if(of_words.factors, [](auto& each) { return each.second == 0; });
      signs_.insert(std::move(of_words));
    } else {
      std::ranges::for_each(sum.factors, [&](auto& each) { values_.insert(cells[each.first]); });
    }
  }

  void add_cell(const KeyCell& cell, KeyPlan& plan) const {
    const Variable& variable = *cell.variable;
    const bool has_addresses = variable.kind == Kind::pointer;
    if (values_.contains(&cell)) {
      (has_addresses && !variable.is_sequence() ? plan.addresses : plan.values)
          .push_back(cell.word);
    }
    if (variable.is_sequence() && variable.width != 0) {
      plan.sequences.push_back({cell.presence, cell.word, variable.width,
                                !elements_.contains(&cell) ? SequenceRole::ignored
                                : has_addresses            ? SequenceRole::addresses
                                                           : SequenceRole::values});
    }
  }

  void add_sum(const Distinctions::Sum& sum, KeyPlan& plan) const {
    const auto is_known = [&](size_t word) { return values_.contains(&cell_at(word)); };
    if (std::ranges::all_of(sum.factors | std::views::keys, is_known)) {
      return;
    }
    __int128 constant = sum.constant;
    for (const auto& [word, factor] : sum.factors) {
      const Variable& variable = *cell_at(word).variable;
      const bool is_signed =
          !variable.is_sequence() && encoding_of(variable) == abi::Encoding::signed_integer;
      const uint64_t mask =
          variable.is_sequence() ? UINT64_MAX : abi::mask_of(encoding_of(variable), variable.width);
      // Flipping the sign's bit adds its weight to the value. Flipping all takes that from the
      // mask.
      const uint64_t sign = is_signed ? mask / 2 + 1 : 0;
      const auto size = static_cast<uint32_t>(std::abs(factor));
      constant -= __int128{factor} * sign + (factor < 0 ? __int128{size} * mask : 0);
      plan.addends.push_back(
          {mask, factor < 0 ? sign ^ mask : sign, size, static_cast<uint16_t>(word)});
    }
    plan.sums.push_back({constant, static_cast<uint32_t>(sum.factors.size())});
  }

  std::vector<KeyCell> exit_;
  std::vector<KeyCell> entry_;
  std::set<const KeyCell*> values_;
  std::set<const KeyCell*> elements_;
  std::set<Distinctions::Sum> signs_; ///< of words, and not of columns
};

} // namespace

Twins twins_of(const Description& description) {
  const std::vector<KeyCell> entry = cells_of(description, abi::entry_probe, 0);
  Twins twins;
  for (const KeyCell& cell : cells_of(description, abi::exit_probe, 0)) {
    const auto twin = description.is_pure
                          ? std::ranges::find_if(entry, std::bind_front(is_read_alike, cell))
                          : entry.end();
    twins.push_back(twin == entry.end() ? std::nullopt : std::optional(twin->word));
  }
  return twins;
}

KeyPlan plan_key(const Description& description, const Layout& layout, RunConsumer& reader) {
  KeyPlanner planner(description, layout.twins);
  bool needs_callers = false;
  bool sees_all = false;
  const auto add = [&](const PointPtr& point, std::span<const KeyCell* const> cells) {
    if (const std::optional<Distinctions> distinctions = reader.distinctions(point)) {
      planner.add(*distinctions, cells);
      needs_callers = true;
    } else {
      sees_all = true;
    }
  };
  for (const PointPtr& point : {layout.points[abi::entry_probe], layout.points[abi::exit_probe]}) {
    const std::vector<const KeyCell*> cells = planner.cells_at(*point);
    add(point, cells);
    for (const ObjectView& view : point->objects) {
      std::vector<const KeyCell*> viewed;
      std::ranges::transform(view.columns, std::back_inserter(viewed),
                             [&](size_t column) { return cells[column]; });
      if (view.type != nullptr) {
        add(view.type, viewed);
      }
    }
  }
  if (sees_all) {
    planner.add_all();
  }
  KeyPlan plan = planner.finish();
  plan.needs_callers = needs_callers;
  return plan;
}

} // namespace tacit::trace
