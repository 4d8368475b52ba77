#include "fuzz/calls.h"

#include "base/text.h"
#include "compare/engine/comparison.h"
#include "spec/expr/printer.h"
#include "spec/match/renaming.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

namespace tacit::fuzz {

using namespace base;
using namespace trace;

namespace {

/// The end of one of the harness's calls, or the beginning of one of its callbacks.
struct Crossing {
  PointPtr point;
  std::shared_ptr<const Block> block;
  size_t row = 0;
  std::pair<size_t, uint64_t> time; ///< its run, and its place in that
  bool has_caller = false;

  [[nodiscard]] bool is_callback() const { return point->kind == PointKind::entry; }
};

/// The crossings of one input: for each function's name, in order of time.
using Crossings = std::map<std::string, std::vector<Crossing>>;

struct Recorded {
  std::mutex mutex;
  std::vector<std::vector<Crossing>> by_input;
  bool has_harness = false;
};

bool is_harness_root(const Point& point) {
  return is_one_of(function_name(point.owner), "LLVMFuzzerTestOneInput main");
}

class CrossingReader : public RunConsumer {
public:
  explicit CrossingReader(Recorded& recorded) : recorded_(recorded) {}

  bool wants(const PointPtr& /*shared*/) override { return false; }
  [[nodiscard]] bool wants_call(const Frame& frame) const override {
    const std::scoped_lock lock(mutex_);
    if (is_harness_root(*frame.entry)) {
      harness_ = frame.entry->file;
    }
    return is_call(frame) || is_callback(frame);
  }

  void add(const PointPtr& point, const Block& block) override {
    const std::scoped_lock lock(mutex_);
    std::vector<uint32_t> rows;
    for (uint32_t row = 0; row < block.rows() && bounds_a_call(point->kind); ++row) {
      // Which calls run on threads other than the first is a matter of scheduling.
      if (const Event& event = block.events[row];
          event.thread == 0 && event.frame != nullptr &&
          (point->kind == PointKind::entry ? is_callback(*event.frame) : is_call(*event.frame))) {
        rows.push_back(row);
      }
    }
    if (rows.empty()) {
      return;
    }
    const auto kept = std::make_shared<const Block>(select_rows(block, rows));
    for (size_t row = 0; row < rows.size(); ++row) {
      const Event& event = block.events[rows[row]];
      crossings_.push_back({point, kept, row, {0, event.order}, event.frame->caller != nullptr});
    }
  }

  void finish(const Run& run) override {
    const std::scoped_lock lock(recorded_.mutex);
    recorded_.has_harness = recorded_.has_harness || !harness_.empty();
    for (Crossing& each : crossings_) {
      each.time.first = run.position.second;
      recorded_.by_input[run.position.first].push_back(std::move(each));
    }
  }

private:
  [[nodiscard]] bool is_in_harness(const Frame& frame) const {
    return frame.entry->file == harness_;
  }
  [[nodiscard]] bool is_call(const Frame& frame) const {
    return !is_harness_root(*frame.entry) &&
           (frame.caller == nullptr || is_harness_root(*frame.caller->entry) ||
            (is_in_harness(*frame.caller) && !is_in_harness(frame)));
  }
  [[nodiscard]] bool is_callback(const Frame& frame) const {
    return !is_harness_root(*frame.entry) && frame.caller != nullptr && is_in_harness(frame) &&
           !is_in_harness(*frame.caller);
  }

  Recorded& recorded_;
  mutable std::mutex mutex_;
  mutable std::string harness_; ///< its file
  std::vector<Crossing> crossings_;
};

/// Nothing for an input that did not end well, or was not run.
std::vector<std::optional<Crossings>> record_crossings(Search& search, const Program& program,
                                                       const Inputs& inputs) {
  Recorded recorded;
  recorded.by_input.resize(inputs.size());
  const std::vector<Behaviour> endings = record_version(
      search, program, inputs, compare::drop_unlikely_spares,
      [&] { return std::make_unique<CrossingReader>(recorded); }, Deadline::was_interrupted);
  std::vector<std::optional<Crossings>> all(inputs.size());
  for (size_t i = 0; i < endings.size(); ++i) {
    if (!endings[i].ended_well()) {
      continue;
    }
    Crossings& crossings = all[i].emplace();
    std::ranges::sort(recorded.by_input[i], {}, &Crossing::time);
    for (Crossing& each : recorded.by_input[i]) {
      // If there is a harness, a call without a caller is initialising a global.
      if (each.has_caller || !recorded.has_harness) {
        crossings[std::string(function_name(each.point->owner))].push_back(std::move(each));
      }
    }
  }
  return all;
}

bool is_seen_by_harness(const Variable& variable, const Crossing& crossing) {
  return !variable.hidden && !variable.original && !variable.is_private &&
         variable.origin != Origin::global && variable.kind != Kind::opaque &&
         (crossing.is_callback() || !variable.by_value);
}

/// Of an address, only whether it is null counts.
bool have_same_value(const Variable& variable, const Column& a, size_t row_a, const Column& b,
                     size_t row_b) {
  if (variable.is_sequence()) {
    return a.values[row_a] == b.values[row_b] &&
           (variable.kind == Kind::pointer || a.presence[row_a] != b.presence[row_b] ||
            std::ranges::equal(a.sequence(row_a), b.sequence(row_b)));
  }
  return variable.kind == Kind::pointer ? (a.values[row_a] == 0) == (b.values[row_b] == 0)
                                        : a.values[row_a] == b.values[row_b];
}

std::string print_cell(const Variable& variable, const Column& column, size_t row) {
  const bool is_address = variable.kind == Kind::pointer && !variable.is_sequence();
  return is_address && column.values[row] != 0 ? "not NULL"
                                               : spec::print_value(variable, column, row);
}

/// A value, by its function and its path. Other differences have a name in place of the path.
using ValueName = std::pair<std::string, std::string>;

/// Finds the values in which two recordings of one input differ.
class CrossingMatcher {
public:
  struct Mismatch {
    const Crossing* crossing;
    compare::Change change;
  };

  CrossingMatcher(const Crossings& before, const Crossings& after) {
    for (const auto& [function, now] : after) {
      const auto old = before.find(function);
      match_function(function, old == before.end() ? std::span<const Crossing>() : old->second,
                     now);
    }
    for (const auto& [function, old] : before) {
      if (!after.contains(function)) {
        match_function(function, old, {});
      }
    }
  }

  std::map<ValueName, Mismatch> mismatches; ///< the first of each
  bool has_values = false;

private:
  // A call that only one version has may be a macro in the other.
  void match_function(const std::string& function, std::span<const Crossing> old,
                      std::span<const Crossing> now) {
    const size_t common = std::min(old.size(), now.size());
    for (size_t i = 0; i < common; ++i) {
      match_values(function, old[i], now[i]);
    }
    if (const std::span<const Crossing> more = old.size() > common ? old : now;
        more.size() > common && more[common].is_callback()) {
      note(function, more[common],
           {"the number of calls", std::to_string(now.size()), std::to_string(old.size())});
    }
  }

  void match_values(const std::string& function, const Crossing& old, const Crossing& now) {
    if (old.point->kind != now.point->kind) {
      const auto ending = [](const Crossing& each) {
        return each.point->kind == PointKind::thrown ? "an exception" : "a return";
      };
      note(function, now, {"its end", ending(now), ending(old)});
      return;
    }
    for (const auto& [a, b] : common_columns(old, now)) {
      const Variable& variable = now.point->variables[b];
      const Column& was = old.block->columns[a];
      const Column& is = now.block->columns[b];
      if (!was.has_size(old.row) || !is.has_size(now.row)) {
        continue;
      }
      has_values = has_values || now.is_callback() || variable.origin == Origin::result ||
                   (variable.touches & Touch::written) != 0;
      if (have_same_value(variable, was, old.row, is, now.row)) {
        continue;
      }
      const std::string name = printable(variable.path.text());
      const bool is_text = variable.shape == Shape::text &&
                           was.presence[old.row] == Presence::present &&
                           is.presence[now.row] == Presence::present;
      note(function, now,
           is_text ? compare::change_of_text(name, was.text(old.row), is.text(now.row))
                   : compare::Change{name, print_cell(variable, is, now.row),
                                     print_cell(variable, was, old.row)});
    }
  }

  using ColumnPairs = std::vector<std::pair<size_t, size_t>>;

  const ColumnPairs& common_columns(const Crossing& old, const Crossing& now) {
    const auto [found, is_new] = columns_.try_emplace({old.point->identity, now.point->identity});
    if (!is_new) {
      return found->second;
    }
    const spec::Renaming to_old =
        spec::renaming_between(now.point->owner, old.point->owner).value_or(spec::Renaming());
    for (size_t b = 0; b < now.point->variables.size(); ++b) {
      const Variable& variable = now.point->variables[b];
      const std::optional<size_t> a = is_seen_by_harness(variable, now)
                                          ? old.point->find(spec::renamed(variable.path, to_old))
                                          : std::nullopt;
      if (!a) {
        continue;
      }
      // A change may take a variable out of the footprint, or bring it in.
      if (const Variable& former = old.point->variables[*a];
          is_seen_by_harness(former, old) && former.kind == variable.kind &&
          former.shape == variable.shape && !(former.is_spare && variable.is_spare)) {
        found->second.emplace_back(*a, b);
      }
    }
    return found->second;
  }

  void note(const std::string& function, const Crossing& crossing, compare::Change change) {
    ValueName name(function, change.name);
    mismatches.try_emplace(std::move(name), Mismatch{&crossing, std::move(change)});
  }

  std::map<std::pair<uint64_t, uint64_t>, ColumnPairs> columns_;
};

/// The mismatches of one input that may yet be differences.
using Candidates = std::map<ValueName, CrossingMatcher::Mismatch>;

std::optional<CallDifference> earliest_of(const Candidates& candidates) {
  const auto first = std::ranges::min_element(candidates, {}, [](const auto& each) {
    return std::pair(each.second.crossing->time, !each.first.second.starts_with(result_root));
  });
  if (first == candidates.end()) {
    return std::nullopt;
  }
  const auto& [crossing, change] = first->second;
  const compare::Example example{.function = first->first.first,
                                 .file = crossing->point->file,
                                 .line = crossing->point->line,
                                 .what = crossing->is_callback() ? "was called back otherwise"
                                                                 : "gave another result",
                                 .changes = {change}};
  return CallDifference{example, crossing->is_callback()};
}

/// Runs one version again on the inputs that have candidates.
void drop_unsteady(Search& search, const Program& program, const Inputs& inputs,
                   const std::vector<std::optional<Crossings>>& first,
                   std::vector<Candidates>& candidates) {
  std::vector<size_t> places;
  Inputs repeated;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!candidates[i].empty()) {
      places.push_back(i);
      repeated.push_back(inputs[i]);
    }
  }
  for (size_t next = 0; const auto& again : record_crossings(search, program, repeated)) {
    const size_t i = places[next++];
    const std::optional<Crossings>& before = first[i];
    if (!again || !before) {
      candidates[i].clear();
      continue;
    }
    for (const auto& [name, mismatch] : CrossingMatcher(*before, *again).mismatches) {
      candidates[i].erase(name);
    }
  }
}

} // namespace

std::vector<CallComparison> compare_calls(Search& search, const Inputs& inputs, int repeats) {
  const Settings& settings = search.settings();
  const auto before = record_crossings(search, settings.old, inputs);
  const auto after = record_crossings(search, settings.program, inputs);
  std::vector<CallComparison> results(inputs.size());
  std::vector<Candidates> candidates(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    // A version that tacit did not build has no calls.
    if (const auto &old = before[i], &now = after[i];
        old && now && !old->empty() && !now->empty()) {
      CrossingMatcher matcher(*old, *now);
      results[i].has_values = matcher.has_values;
      candidates[i] = std::move(matcher.mismatches);
    }
  }
  for (int round = 0; round < repeats; ++round) {
    drop_unsteady(search, settings.old, inputs, before, candidates);
    drop_unsteady(search, settings.program, inputs, after, candidates);
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    results[i].difference = earliest_of(candidates[i]);
  }
  return results;
}

} // namespace tacit::fuzz
