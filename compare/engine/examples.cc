#include "compare/engine/examples.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "spec/expr/printer.h"
#include "trace/model/in_order.h"
#include "trace/model/redaction.h"

#include <fmt/core.h>

#include <algorithm>

namespace tacit::compare {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

constexpr size_t max_shown = 4;
constexpr size_t max_callees = 4000;

/// A buffer of characters is read best as a string.
Variable as_shown(Variable variable) {
  if (variable.shape == Shape::sequence && variable.kind == Kind::character &&
      variable.width == 1) {
    variable.shape = Shape::text;
  }
  return variable;
}

struct Row {
  PointPtr point;
  Block block;
  const ComparedColumns* compared = nullptr;
  const Redactor* redactor = nullptr;

  /// `shown` is all or part of the value in that column.
  [[nodiscard]] std::string redact(const std::string& shown, size_t column) const {
    return holds_bytes(point->variables[column])
               ? redactor->redact(shown, block.columns[column].text(0))
               : redactor->redact_word(shown);
  }
  [[nodiscard]] std::string value(size_t column) const {
    const Variable& variable = point->variables[column];
    const Column& cell = block.columns[column];
    // An address is an accident of the run.
    return variable.kind == Kind::pointer && !variable.is_sequence() &&
                   cell.presence[0] == Presence::present && cell.values[0] != 0
               ? "not NULL"
               : print_value(as_shown(variable), cell, 0);
  }
  [[nodiscard]] std::string name() const { return printable(function_name(point->owner)); }
};

struct Call {
  Row entry;
  Row exit; ///< without a point if the call never ended
  std::vector<Row> callees;
  std::string output;

  [[nodiscard]] bool is_open_in(uint32_t thread) const {
    return entry.point != nullptr && exit.point == nullptr &&
           entry.block.events[0].thread == thread;
  }
};

/// Ends the reading of a run.
struct HasAll {};

std::vector<Call> calls_of(std::span<const Difference> differences, const Version& version,
                           Side side, const Correspondence& correspondence,
                           const Redactor& redactor) {
  std::vector<Call> calls(differences.size());
  size_t ended = 0;
  const auto visit = [&](const Sample& sample) {
    const Event& event = sample.event();
    const auto row = [&] {
      const auto index = static_cast<uint32_t>(sample.row);
      return Row{sample.point, select_rows(sample.block, {&index, 1}),
                 correspondence.columns_of(*sample.point, side), &redactor};
    };
    for (size_t i = 0; i < calls.size() && bounds_a_call(sample.point->kind); ++i) {
      Call& call = calls[i];
      if (sample.point->kind != PointKind::entry) {
        if (call.is_open_in(event.thread) && call.entry.block.events[0].call == event.call) {
          call.exit = row();
          ++ended;
        }
      } else if (event.order == differences[i].begun[static_cast<size_t>(side)]) {
        call.entry = row();
      } else if (differences[i].aspect == Aspect::callees && call.is_open_in(event.thread) &&
                 call.callees.size() < max_callees &&
                 correspondence.columns_of(*sample.point, side) != nullptr) {
        call.callees.push_back(row());
      }
    }
    if (ended == calls.size()) {
      throw HasAll();
    }
  };
  const auto note = [&](const Transfer& transfer) {
    for (Call& call : calls) {
      if (!transfer.is_input && call.is_open_in(transfer.thread) && call.output.size() < mebibyte) {
        call.output += transfer.bytes;
      }
    }
  };
  const auto wants_call = [&](const Frame& frame) {
    const auto is_of = [&](const Frame* call, uint32_t function, bool if_unshared) {
      const ComparedColumns* compared = correspondence.columns_of(*call->entry, side);
      return compared == nullptr ? if_unshared : compared->function == function;
    };
    return std::ranges::any_of(differences, [&](const Difference& each) {
      return is_of(&frame, each.function, false) ||
             (each.aspect == Aspect::callees && frame.caller != nullptr &&
              is_of(frame.caller, each.function, true));
    });
  };
  try {
    version.survey.sources().read(version.run.source,
                                  [&] { return in_order(visit, {}, note, wants_call); });
  } catch (const HasAll&) {
    return calls;
  }
  return calls;
}

Change change_of(const Row& old, size_t a, const Row& now, size_t b) {
  const Variable variable = as_shown(now.point->variables[b]);
  const Column& from = old.block.columns[a];
  const Column& to = now.block.columns[b];
  const std::string name = printable(variable.path.text());
  if (variable.shape == Shape::text && from.presence[0] == Presence::present &&
      to.presence[0] == Presence::present) {
    return change_of_text(name, from.text(0), to.text(0));
  }
  if (old.value(a) != now.value(b) || !variable.is_sequence()) {
    return {name, now.value(b), old.value(a)};
  }
  // They differ further on than is shown.
  const auto [was, is] = std::ranges::mismatch(from.sequence(0), to.sequence(0));
  if (was == from.sequence(0).end() || is == to.sequence(0).end()) {
    return {"the size of " + name, std::to_string(to.values[0]), std::to_string(from.values[0])};
  }
  Variable element = variable;
  element.shape = Shape::scalar;
  const Column pair{{Presence::present, Presence::present}, {*is, *was}};
  return {fmt::format("element {} of {}", is - to.sequence(0).begin(), name),
          print_value(element, pair, 0), print_value(element, pair, 1)};
}

std::vector<Change> changes_between(const Row& old, const Row& now, const Noise& noise,
                                    bool only_visible) {
  std::vector<ComparedColumns::Column> columns = now.compared->columns;
  std::ranges::stable_partition(columns, [&](const ComparedColumns::Column& each) {
    return now.point->variables[each.index].origin == Origin::result;
  });
  std::vector<Change> changes;
  for (const auto& [b, key, is_visible] : columns) {
    const auto found = std::ranges::find(old.compared->columns, key, &ComparedColumns::Column::key);
    if (found != old.compared->columns.end() && changes.size() < max_shown &&
        !noise.variables.contains(key) && (is_visible || !only_visible) &&
        hash_values(old.point->variables[found->index], old.block.columns[found->index]) !=
            hash_values(now.point->variables[b], now.block.columns[b])) {
      Change& change = changes.emplace_back(change_of(old, found->index, now, b));
      change.now = now.redact(change.now, b);
      change.was = old.redact(change.was, found->index);
    }
  }
  return changes;
}

std::string ending_of(const Call& call) {
  return call.exit.point == nullptr                 ? "never returned"
         : call.exit.point->kind == PointKind::exit ? "returned"
                                                    : "threw";
}

void describe_callees(const Call& old, const Call& now, const Noise& noise, Example& example) {
  const auto action = [](const Call& call, size_t i) {
    return i < call.callees.size() ? "called " + call.callees[i].name() : ending_of(call);
  };
  example.what = "made other calls";
  for (size_t i = 0; i < std::min(max_callees, std::max(old.callees.size(), now.callees.size()));
       ++i) {
    if (action(old, i) != action(now, i)) {
      example.what = fmt::format("{}, where it used to have {}", action(now, i), action(old, i));
      return;
    }
    example.changes = changes_between(old.callees[i], now.callees[i], noise, false);
    if (!example.changes.empty()) {
      example.what = action(now, i) + " with other values";
      return;
    }
  }
}

void describe_result(const Call& old, const Call& now, const Noise& noise, bool only_visible,
                     Example& example) {
  example.what = "gave another result";
  example.is_result = true;
  if (ending_of(old) != ending_of(now)) {
    example.what = fmt::format("{}, where it used to have {}", ending_of(now), ending_of(old));
  } else if (now.exit.point != nullptr) {
    example.changes = changes_between(old.exit, now.exit, noise, only_visible);
  }
  if (!noise.in_output && old.output != now.output) {
    Change& change = example.changes.emplace_back(change_of_text("output", old.output, now.output));
    change.now = now.entry.redactor->redact(change.now, now.output);
    change.was = old.entry.redactor->redact(change.was, old.output);
  }
}

/// Parameters come first, and then what the function itself reads.
std::vector<std::pair<std::string, std::string>> inputs_of(const Row& entry) {
  std::vector<ComparedColumns::Column> columns = entry.compared->columns;
  std::ranges::stable_sort(columns, std::greater(), [&](const ComparedColumns::Column& each) {
    const Variable& variable = entry.point->variables[each.index];
    return std::pair(variable.origin == Origin::parameter && !variable.path.has_fields(),
                     (variable.touches & read_here) != 0);
  });
  std::vector<std::pair<std::string, std::string>> inputs;
  for (const ComparedColumns::Column& column : columns) {
    const Variable& variable = entry.point->variables[column.index];
    if (inputs.size() < max_shown && !is_among(variable.kind, {Kind::pointer, Kind::opaque}) &&
        entry.block.columns[column.index].presence[0] == Presence::present) {
      inputs.emplace_back(printable(variable.path.text()),
                          entry.redact(entry.value(column.index), column.index));
    }
  }
  return inputs;
}

} // namespace

std::vector<Example> examples_of(std::span<const Difference> differences, const Version& before,
                                 const Version& after, const Correspondence& correspondence,
                                 const Noise& noise) {
  Redactor redactor;
  redactor.add(before.run.run);
  redactor.add(after.run.run);
  std::vector<Call> old_calls;
  std::vector<Call> new_calls;
  parallel_for(2, [&](size_t index) {
    if (index == 0) {
      old_calls = calls_of(differences, before, Side::before, correspondence, redactor);
    } else {
      new_calls = calls_of(differences, after, Side::after, correspondence, redactor);
    }
  });
  std::vector<Example> examples;
  for (size_t i = 0; i < differences.size(); ++i) {
    const Call& now = new_calls[i];
    if (now.entry.point == nullptr || old_calls[i].entry.point == nullptr) {
      throw Error("{}: it changed while it was being read",
                  after.survey.sources().path(after.run.source).string());
    }
    Example& example = examples.emplace_back(Example{.function = now.entry.name(),
                                                     .file = now.entry.point->file,
                                                     .line = now.entry.point->line,
                                                     .inputs = inputs_of(now.entry),
                                                     .call = now.entry.block.events[0].call});
    if (differences[i].aspect == Aspect::callees) {
      describe_callees(old_calls[i], now, noise, example);
      continue;
    }
    describe_result(old_calls[i], now, noise, differences[i].is_outward(), example);
    if (now.exit.point != nullptr && now.exit.block.events[0].site < now.exit.point->sites.size()) {
      example.line = now.exit.point->sites[now.exit.block.events[0].site].line;
    }
  }
  return examples;
}

Change change_of_text(const std::string& name, std::string_view was, std::string_view now) {
  constexpr size_t lead = 12;
  constexpr size_t shown = 44;
  const auto same = static_cast<size_t>(std::ranges::mismatch(was, now).in1 - was.begin());
  const size_t begin = std::max(was.size(), now.size()) <= shown ? 0 : same - std::min(same, lead);
  const auto cut = [&](std::string_view text) {
    return (begin > 0 ? "..." : "") + quote(text.substr(begin, shown)) +
           (text.size() > begin + shown ? "..." : "");
  };
  return {name, cut(now), cut(was)};
}

} // namespace tacit::compare
