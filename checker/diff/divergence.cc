// The two runs are walked in step, thread by thread. Up to the first difference, every call that is
// open had the same inputs and the same answers from its callees, so the innermost is at fault.
#include "checker/diff/divergence.h"

#include "base/files.h"
#include "base/text.h"
#include "spec/expr/printer.h"
#include "spec/match/renaming.h"

#include <fmt/core.h>

#include <algorithm>

namespace tacit::checker {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

using Events = std::vector<Sample>;

constexpr size_t max_shown = 6;

bool differ(const Variable& variable, const Column& a, size_t a_row, const Column& b,
            size_t b_row) {
  if (a.presence[a_row] == Presence::missing || b.presence[b_row] == Presence::missing) {
    return false;
  }
  const auto same = [&](int64_t x, int64_t y) {
    return variable.kind == Kind::pointer ? (x == 0) == (y == 0) : x == y;
  };
  if (!variable.is_sequence()) {
    return !same(a.values[a_row], b.values[b_row]);
  }
  const bool have_elements =
      a.presence[a_row] == Presence::present && b.presence[b_row] == Presence::present;
  return a.values[a_row] != b.values[b_row] ||
         (have_elements && !std::ranges::equal(a.sequence(a_row), b.sequence(b_row), same));
}

std::string value_of(const Sample& sample, size_t column) {
  return print_value(sample.point->variables[column], sample.block->columns[column], sample.row);
}

std::string name_of(const Sample& sample) {
  return printable(function_name(sample.point->owner));
}

std::string action_of(const Sample& sample) {
  return sample.point->kind == PointKind::entry  ? "called " + name_of(sample)
         : sample.point->kind == PointKind::exit ? "returned"
                                                 : "threw";
}

class Walk {
public:
  Walk(const Events& before, const Events& after, const CommonGround& common)
      : before_(before), after_(after), common_(common) {}

  std::optional<Divergence> find() {
    std::optional<Divergence> detour;
    for (size_t i = 0, j = 0; i < before_.size() && j < after_.size(); ++i, ++j) {
      const bool is_same_point =
          before_[i].point->kind == after_[j].point->kind &&
          before_[i].point->owner == common_.old_signatures.at(after_[j].point->owner);
      const std::string changes = is_same_point ? changes_between(before_[i], after_[j]) : "";
      if (is_same_point && changes.empty()) {
        step(i, j);
        continue;
      }
      if (after_[j].point->kind != PointKind::entry && is_same_point) {
        return detour ? detour_to(*detour, after_[j], changes)
                      : blame(after_[j], "gave another result", changes);
      }
      const Sample& culprit = after_[open_.empty() ? j : open_.back().second];
      const std::string action =
          is_same_point ? fmt::format("called {} with other values", name_of(after_[j]))
                        : fmt::format("{}, where it used to have {}", action_of(after_[j]),
                                      action_of(before_[i]));
      const bool both_end = skip_to_exits(i, j);
      const std::string results = both_end ? changes_between(before_[i], after_[j]) : "";
      if (!both_end || !results.empty() || before_[i].point->kind != after_[j].point->kind) {
        Divergence found = results.empty() ? blame(culprit, action, changes)
                                           : blame(after_[j], "gave another result", results);
        found.details += results.empty() ? ""
                                         : fmt::format("  it first {}{}\n", action,
                                                       changes.empty() ? "" : ": " + changes);
        return detour ? detour_to(*detour, culprit, results.empty() ? changes : results) : found;
      }
      if (has_unseen_result(*after_[j].point)) {
        return detour ? detour_to(*detour, culprit, changes) : blame(culprit, action, changes);
      }
      if (!detour) {
        detour = blame(culprit, action, changes);
        detour->is_result = false;
      }
      step(i, j);
    }
    return detour;
  }

private:
  void step(size_t i, size_t j) {
    if (after_[j].point->kind == PointKind::entry) {
      open_.emplace_back(i, j);
      return;
    }
    // Calls that longjmp left have no exit of their own.
    while (!open_.empty() && after_[open_.back().second].event().call >= after_[j].event().call) {
      open_.pop_back();
    }
  }

  /// Of a function that returns a pointer to what is not recorded, such as a `void *`, the calls
  /// that it makes are all the evidence there is.
  static bool has_unseen_result(const Point& exit) {
    const std::optional<size_t> result = exit.find(Path::named(std::string(result_root)));
    return result && exit.variables[*result].kind == Kind::pointer &&
           std::ranges::count(exit.variables, Origin::result, &Variable::origin) == 1;
  }

  /// Moves on to where the innermost open call ends, if it does in both.
  bool skip_to_exits(size_t& i, size_t& j) const {
    const auto advance = [](const Events& events, size_t entry, size_t& at) {
      while (at < events.size() && (events[at].point->kind == PointKind::entry ||
                                    events[at].event().call != events[entry].event().call)) {
        ++at;
      }
      return at < events.size();
    };
    return !open_.empty() && advance(before_, open_.back().first, i) &&
           advance(after_, open_.back().second, j);
  }

  /// A function that took another way may have changed something that is not recorded.
  static Divergence detour_to(Divergence detour, const Sample& later, const std::string& changes) {
    detour.is_result = true;
    detour.details += fmt::format("  later, {} behaved differently{}\n", name_of(later),
                                  changes.empty() ? "" : ": " + changes);
    return detour;
  }

  const std::vector<std::pair<size_t, size_t>>& shared_columns(const Point& old, const Point& now) {
    const auto [entry, is_new] = columns_.try_emplace({&old, &now});
    const Renaming renaming =
        is_new ? renaming_between(old.owner, now.owner).value_or(Renaming()) : Renaming();
    for (size_t i = 0; is_new && i < old.variables.size(); ++i) {
      const Variable& variable = old.variables[i];
      const std::optional<size_t> column = now.find(renamed(variable.path, renaming));
      // A program's own path and arguments say how it was started, not what it did.
      if (column && !variable.hidden && !variable.original &&
          !common_.unsteady.contains({old.owner, variable.path}) &&
          !(function_name(old.owner) == "main" && variable.origin == Origin::parameter) &&
          now.variables[*column].kind == variable.kind &&
          now.variables[*column].shape == variable.shape) {
        entry->second.emplace_back(i, *column);
      }
    }
    return entry->second;
  }

  std::string changes_between(const Sample& old, const Sample& now) {
    std::vector<std::string> changes;
    for (const auto& [a, b] : shared_columns(*old.point, *now.point)) {
      const Variable& variable = now.point->variables[b];
      if (changes.size() < max_shown &&
          differ(variable, old.block->columns[a], old.row, now.block->columns[b], now.row)) {
        changes.push_back(describe_change(old, a, now, b));
      }
    }
    return join(changes, "; ");
  }

  static std::string describe_change(const Sample& old, size_t a, const Sample& now, size_t b) {
    const Variable& variable = now.point->variables[b];
    if (value_of(old, a) != value_of(now, b)) {
      return fmt::format("{} = {}, was {}", printable(variable.path.text()), value_of(now, b),
                         value_of(old, a));
    }
    // They differ further on than is shown.
    const std::span<const int64_t> elements = now.block->columns[b].sequence(now.row);
    const auto [was, is] = std::ranges::mismatch(old.block->columns[a].sequence(old.row), elements);
    return fmt::format("element {} of {} differs", is - elements.begin(),
                       printable(variable.path.text()));
  }

  static Divergence blame(const Sample& sample, const std::string& what,
                          const std::string& changes) {
    const Point& point = *sample.point;
    std::vector<std::string> inputs;
    for (size_t i = 0; i < point.variables.size() && inputs.size() < max_shown; ++i) {
      const Variable& variable = point.variables[i];
      if ((point.kind == PointKind::entry || variable.original || variable.by_value) &&
          !variable.hidden && variable.kind != Kind::pointer &&
          sample.block->columns[i].presence[sample.row] != Presence::missing) {
        inputs.push_back(printable(variable.path.text()) + " = " + value_of(sample, i));
      }
    }
    const auto site = point.kind == PointKind::exit
                          ? static_cast<size_t>(sample.block->columns.back().values[sample.row])
                          : SIZE_MAX;
    const int line = site < point.sites.size() ? point.sites[site].line : point.line;
    return {name_of(sample),
            point.file.empty() ? ""
                               : fmt::format("{}:{}: ", printable(display_path(point.file)), line),
            what,
            (changes.empty() ? "" : "  " + changes + "\n") +
                fmt::format("  in call {}{}{}\n", sample.event().call,
                            inputs.empty() ? "" : ", given ", join(inputs, ", "))};
  }

  const Events& before_;
  const Events& after_;
  const CommonGround& common_;
  std::vector<std::pair<size_t, size_t>> open_; ///< the entries of the calls that have not ended
  std::map<std::pair<const Point*, const Point*>, std::vector<std::pair<size_t, size_t>>> columns_;
};

template <typename Test>
std::map<uint32_t, Events> by_thread(const EventLog& log, Test is_common) {
  std::map<uint32_t, Events> threads;
  for (const Sample& sample : log.in_order()) {
    if (bounds_a_call(sample.point->kind) && is_common(sample.point->owner)) {
      threads[sample.event().thread].push_back(sample);
    }
  }
  return threads;
}

} // namespace

std::optional<Divergence> first_divergence(const EventLog& before, const EventLog& after,
                                           const CommonGround& common) {
  std::map<uint32_t, Events> old_threads =
      by_thread(before, [&](const std::string& owner) { return common.known.contains(owner); });
  std::optional<Divergence> first;
  for (const auto& [thread, events] : by_thread(after, [&](const std::string& owner) {
         return common.old_signatures.contains(owner);
       })) {
    const std::optional<Divergence> found = Walk(old_threads[thread], events, common).find();
    if (found && (!first || (found->is_result && !first->is_result))) {
      first = found;
    }
  }
  return first;
}

} // namespace tacit::checker
