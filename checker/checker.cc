#include "checker/checker.h"

#include "analysis/call_order.h"
#include "analysis/relations.h"
#include "base/files.h"
#include "base/text.h"
#include "checker/distinctions.h"
#include "checker/interfaces.h"
#include "checker/report/sample_values.h"
#include "checker/typing_errors.h"
#include "checker/untested.h"
#include "spec/expr/call_forms.h"
#include "spec/expr/printer.h"
#include "spec/file/laws.h"
#include "spec/logic/evaluator.h"
#include "spec/match/templates.h"
#include "trace/model/measures.h"
#include "trace/model/redaction.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <fmt/core.h>

#include <cassert>
#include <ranges>

namespace tacit::checker {

using namespace analysis;
using namespace base;
using namespace spec;
using namespace trace;

namespace {

std::vector<std::string> callers_of(const Event& event) {
  std::vector<std::string> callers;
  for (const Frame* frame = event.frame; frame != nullptr && frame->caller != nullptr;
       frame = frame->caller) {
    const Point& entry = *frame->caller->entry;
    const int line = frame->call_line != 0 ? static_cast<int>(frame->call_line) : entry.line;
    callers.push_back(
        std::string(function_name(entry.owner)) +
        (entry.file.empty() ? "" : fmt::format(" at {}:{}", display_path(entry.file), line)));
  }
  return callers;
}

/// The rows that a line could not be tested on, because a sequence in it was too long.
uint64_t count_too_long(const Expr& line, const Block& block, std::span<const Truth> truths) {
  std::vector<const Column*> cut;
  for_each_variable(line, [&](const Node& variable) {
    const Column& column = block.columns[variable.column];
    if (variable.is_sequence &&
        std::ranges::find(column.presence, Presence::too_long) != column.presence.end()) {
      cut.push_back(&column);
    }
  });
  if (cut.empty()) {
    return 0;
  }
  const std::vector<Truth> premise = line->op == Op::implies
                                         ? evaluate_condition(line->operands[0], block)
                                         : std::vector<Truth>(truths.size(), Truth::held);
  uint64_t count = 0;
  for (size_t row = 0; row < truths.size(); ++row) {
    const auto is_cut = [&](const Column* column) {
      return column->presence[row] == Presence::too_long;
    };
    count += truths[row] == Truth::unknown && premise[row] != Truth::violated &&
                     std::ranges::any_of(cut, is_cut)
                 ? block.weight(row)
                 : 0;
  }
  return count;
}

TruthCounts count_samples(std::span<const Truth> truths, const Block& block) {
  TruthCounts counts = block.weights.empty() ? count_truths(truths) : TruthCounts();
  for (size_t row = 0; row < block.weights.size(); ++row) {
    counts.violated += truths[row] == Truth::violated ? block.weights[row] : 0;
    counts.held += truths[row] == Truth::held ? block.weights[row] : 0;
  }
  return counts;
}

/// The rows of several threads come in no common order.
uint32_t earliest_violation(std::span<const Truth> truths, const Block& block) {
  return std::ranges::min(
      std::views::iota(0U, static_cast<uint32_t>(truths.size())), {}, [&](uint32_t row) {
        return std::pair(truths[row] != Truth::violated, block.events[row].order);
      });
}

int source_line_of(const Point& source, const Event& event) {
  if (source.kind == PointKind::table) {
    return source.file.empty() ? 0 : static_cast<int>(event.call);
  }
  return event.site < source.sites.size() ? source.sites[event.site].line : source.line;
}

/// By any name that a spec may have for its type.
bool is_among_types(const ObjectUse& use, const std::set<std::string>& types) {
  return types.contains(use.type) || types.contains(use.alias) ||
         types.contains(template_of(use.type));
}

void add_stale(Report& report, const StaleLine& stale) {
  if (std::ranges::count(report.stale, stale.index, &StaleLine::index) == 0) {
    report.stale.push_back(stale);
  }
}

} // namespace

class Checker::RunChecker : public RunConsumer {
public:
  explicit RunChecker(Checker& checker) : checker_(checker) {}

  [[nodiscard]] Delivery delivery() const override { return Delivery::weighted; }
  [[nodiscard]] size_t calls_in_full(const Point& exit) const override {
    return checker_.related_.contains(function_name(exit.owner)) ? UINT32_MAX : 0;
  }

  std::optional<Distinctions> distinctions(const PointPtr& point) override {
    Distinctions found;
    if (checker_.may_refuse(*point)) {
      std::ranges::copy(PointerFields::columns_for_failures(*point),
                        std::inserter(found.values, found.values.end()));
    }
    for (const BoundLine& line : checker_.scout_.lines_at(point)) {
      if (checker_.tests(line)) {
        add_distinctions(line.expr, found);
      }
    }
    return found;
  }

  bool wants(const PointPtr& point) override {
    return is_shared(point->kind)
               ? !checker_.plan_at(point).lines.empty()
               : std::ranges::any_of(checker_.scout_.lines_at(point),
                                     std::bind_front(&Checker::tests, &checker_));
  }

  const std::vector<size_t>* columns_read(const PointPtr& point) override {
    const PointPlan& plan = checker_.plan_at(point);
    return plan.is_related || is_walk(*point) ? nullptr : &plan.columns_read;
  }

  void add(const PointPtr& point, const Block& block) override {
    coverage_.add(*point, block);
    const PointPlan& plan = checker_.plan_at(point);
    if (point->kind == PointKind::exit && plan.is_related) {
      relations_.add(point, block);
    }
    if (checker_.may_refuse(*point)) {
      orders_.add(*point, block);
    }
    for (const BoundLine& line : plan.lines) {
      if (!checker_.tests(line)) {
        const std::scoped_lock lock(mutex_);
        uses_.try_emplace(line.index); // it was reached
        continue;
      }
      const std::vector<Truth> truths = line.condition->truths(block);
      assert(truths.size() == block.rows() && "a line has a truth in each row");
      const auto [broken, held] = count_samples(truths, block);
      const uint64_t too_long =
          broken + held < block.samples() ? count_too_long(line.expr, block, truths) : 0;
      const bool is_enforced = checker_.spec_.invariants[line.index].enforced;
      const std::scoped_lock lock(mutex_);
      LineUse& use = uses_[line.index];
      use.samples += broken + held;
      use.too_long += too_long;
      use.is_skipped = !is_enforced && line.is_unsteady;
      use.broke = use.broke || broken > 0;
      if (broken > 0 && !use.is_skipped) {
        note(line, *point, block, earliest_violation(truths, block));
        violations_[line.index].count += broken;
      }
    }
  }

  std::vector<ObjectWatcher*> watchers(const Point& entry, const ObjectUse& use) override {
    return is_among_types(use, checker_.ordered_types_)
               ? std::vector{&orders_.watcher_for(entry, use)}
               : std::vector<ObjectWatcher*>();
  }

  void finish(const Run& run) override {
    orders_.finish(run, *this);
    relations_.finish(*this);
    const Coverage coverage = coverage_.finish(run);
    excuse_handles(coverage);
    Redactor redactor;
    redactor.add(run);
    RunReport result{redactor.redact(run)};
    result.run.catalogue = {};
    for (auto& [index, violation] : violations_) {
      for (size_t i = 0; i < violation.values.size(); ++i) {
        std::string& shown = violation.values[i].second;
        const std::optional<std::string>& text = texts_[index][i];
        shown = text ? redactor.redact(shown, *text) : redactor.redact_word(shown);
      }
      result.violations.push_back(std::move(violation));
    }
    for (const auto& [index, use] : uses_) {
      if (checker_.lists_tested_ && use.samples > 0) {
        result.tested.push_back(static_cast<uint32_t>(index));
      }
    }
    std::ranges::sort(result.tested);
    std::ranges::stable_sort(result.violations, {}, &Violation::order);
    const std::scoped_lock lock(checker_.mutex_);
    checker_.coverage_.merge(coverage);
    checker_.report_.runs.push_back(std::move(result));
    for (const auto& [index, use] : uses_) {
      LineUse& total = checker_.report_.lines[index];
      total.runs += use.samples > 0 ? 1 : 0;
      total.samples += use.samples;
      total.too_long += use.too_long;
      total.is_reached = true;
      total.broke = total.broke || use.broke;
      total.is_skipped = total.is_skipped || use.is_skipped;
      total.is_due = total.is_due && !use.is_skipped;
    }
  }

private:
  void excuse_handles(const Coverage& coverage) {
    std::erase_if(violations_, [&](const auto& each) {
      const auto& [index, violation] = each;
      const Place& place = violation.place;
      const std::optional<std::string> cause =
          place.kind == PointKind::order && orders_.is_handle(place.owner)
              ? excuse_for_handle(checker_.spec_, violation, coverage)
              : std::nullopt;
      if (cause) {
        const std::scoped_lock lock(checker_.mutex_);
        add_stale(checker_.report_, {index, *cause});
      }
      return cause.has_value();
    });
  }

  void note(const BoundLine& line, const Point& point, const Block& block, uint32_t row) {
    const Event& event = block.events[row];
    const Point& source =
        block.source != nullptr ? *block.source
        : (point.kind == PointKind::order || is_walk(point)) && event.frame != nullptr
            ? *event.frame->entry
            : point;
    const auto [entry, is_new] = violations_.try_emplace(line.index);
    Violation& violation = entry->second;
    if (is_new || event.order < violation.order) {
      const Block sample = select_rows(block, {&row, 1});
      texts_[line.index] = texts_behind(line.expr, point, sample);
      violation = {.line = line.index,
                   .order = event.order,
                   .count = violation.count,
                   .place = place_of(spans_calls(point.kind) ? point : source),
                   .file = source.file.empty() ? "" : display_path(source.file),
                   .source_line = source_line_of(source, event),
                   .call = event.call,
                   .values = values_of(line.expr, point, sample),
                   .callers = callers_of(event)};
      // A walk comes just before its call's exit.
      if (is_walk(point) && &source != &point) {
        violation.place.kind = PointKind::exit;
      }
    }
  }

  Checker& checker_;
  std::mutex mutex_;
  RunCoverage coverage_;
  CallOrders orders_;
  Relations relations_{/*with_examples=*/true, /*with_spares=*/checker_.spec_.version == 1};
  boost::unordered_flat_map<size_t, LineUse> uses_;
  std::map<size_t, Violation> violations_;
  std::map<size_t, Texts> texts_; ///< behind the values of each of those
};

Checker::Checker(const Spec& spec, bool strict)
    : spec_(spec), strict_(strict), matcher_(spec), scout_(spec), report_{.spec = &spec} {
  for (const Invariant& invariant : spec.invariants) {
    report_.lines.push_back({.is_due = (invariant.enforced || strict) && !is_law(invariant.place)});
    if (invariant.place.kind == PointKind::order) {
      ordered_types_.insert(invariant.place.owner);
      if (const Node& rule = *invariant.expr;
          rule.op == Op::calls && form_of(rule) == CallForm::unusable_without) {
        std::ranges::copy(functions_in(rule), std::inserter(refusing_, refusing_.end()));
      }
    }
    if (invariant.place.kind == PointKind::object && report_.lines.back().is_due) {
      checked_types_.insert(invariant.place.owner);
    }
    if (invariant.place.kind == PointKind::relation && !is_law(invariant.place)) {
      related_.emplace(function_name(invariant.place.owner));
      std::ranges::copy(names_in(*invariant.expr), std::inserter(related_, related_.end()));
    }
  }
}

void Checker::choose(FunctionSchema& schema) {
  const std::vector<PointPtr> points = make_points(schema);
  if (is_walk(*points[0])) {
    matcher_.lines_at(points[0]); // a line that does not fit it would get no sample to fail on
  }
  // A type's lines are not due within a call that is at work on the same object.
  const auto must_follow = [&](const ObjectUse& use) {
    return is_among_types(use, ordered_types_) ||
           (is_among_types(use, checked_types_) && !schema.footprint.is_leaf);
  };
  const bool is_related = related_.contains(function_name(schema.signature));
  for (Probe& probe : schema.probes) {
    for (Variable& variable : probe.variables) {
      const auto is_address_of = [&](const ObjectUse& use) {
        return use.address == variable.path && must_follow(use);
      };
      const bool is_address = std::ranges::any_of(schema.objects, is_address_of) ||
                              std::ranges::any_of(schema.handles, is_address_of);
      variable.is_omitted = !is_address && !(is_related && is_entry_or_exit(probe.kind) &&
                                             (!variable.is_spare || spec_.version == 1));
    }
  }
  const auto is_tested = std::bind_front(&Checker::tests, this);
  for (size_t probe = 0; probe < points.size(); ++probe) {
    std::vector<Variable>& own = schema.probes[probe].variables;
    std::vector<Variable>& entry = schema.probes[0].variables;
    const auto keep = [&](size_t column) {
      if (column < own.size() + entry.size()) {
        (column < own.size() ? own[column] : entry[column - own.size()]).is_omitted = false;
      }
    };
    if (may_refuse(*points[probe])) {
      std::ranges::for_each(PointerFields::columns_for_failures(*points[probe]), keep);
    }
    for (const BoundLine& line : scout_.lines_at(points[probe]) | std::views::filter(is_tested)) {
      std::ranges::for_each(columns_of(line.expr), keep);
      for (Variable& variable : is_walk(*points[probe]) ? std::span(own) : std::span<Variable>()) {
        variable.is_omitted = variable.is_omitted && !variable.hidden;
      }
    }
    for (size_t object = 0; object < points[probe]->objects.size(); ++object) {
      const ObjectView& view = points[probe]->objects[object];
      const std::span<const BoundLine> lines =
          view.type == nullptr ? std::span<const BoundLine>() : scout_.lines_at(view.type);
      for (const BoundLine& line : lines | std::views::filter(is_tested)) {
        for (const size_t column : columns_of(line.expr)) {
          keep(view.columns[column]);
        }
        if (const std::optional<size_t> address =
                view.always_due ? std::nullopt : points[0]->find(schema.objects[object].address)) {
          entry[*address].is_omitted = false;
        }
      }
    }
  }
}

const Checker::PointPlan& Checker::plan_at(const PointPtr& point) {
  const std::scoped_lock lock(plans_mutex_);
  if (const auto known = plans_.find(point->identity); known != plans_.end()) {
    return known->second;
  }
  const std::vector<BoundLine>& lines = matcher_.lines_at(point);
  std::set<size_t> columns;
  if (may_refuse(*point)) {
    std::ranges::copy(PointerFields::columns_for_failures(*point),
                      std::inserter(columns, columns.end()));
  }
  for (const BoundLine& line : lines) {
    const std::vector<size_t> own = tests(line) ? columns_of(line.expr) : std::vector<size_t>();
    columns.insert(own.begin(), own.end());
  }
  return plans_[point->identity] = {lines,
                                    {columns.begin(), columns.end()},
                                    related_.contains(function_name(point->owner))};
}

bool Checker::may_refuse(const Point& point) const {
  return !refusing_.empty() && point.kind == PointKind::exit &&
         refusing_.contains(function_name(point.owner));
}

bool Checker::tests(const BoundLine& line) const {
  return strict_ || spec_.invariants[line.index].enforced;
}

MakeConsumer Checker::consumer() {
  return [this] { return std::make_unique<RunChecker>(*this); };
}

std::string Checker::verdict_on(const Run& run) {
  const std::scoped_lock lock(mutex_);
  const auto found =
      std::find_if(report_.runs.rbegin(), report_.runs.rend(),
                   [&](const RunReport& each) { return each.run.position == run.position; });
  if (found == report_.runs.rend() || found->violations.empty()) {
    return "";
  }
  Report alone{.spec = &spec_, .runs = {*found}};
  excuse_changed_interfaces(alone, coverage_);
  return std::string(trim(print_violations(alone, alone.runs[0], {})));
}

Report Checker::report() {
  std::ranges::sort(report_.runs, {}, [](const RunReport& each) { return each.run.position; });
  report_.reached = coverage_.reached();
  report_.strict = strict_;
  for (const auto& [key, function] : coverage_.functions) {
    matcher_.note_function(key.first, key.second);
  }
  for (const StaleLine& excused : std::exchange(report_.stale, matcher_.stale_lines())) {
    add_stale(report_, excused);
  }
  refuse_unknown_names(spec_, matcher_, coverage_);
  excuse_changed_interfaces(report_, coverage_);
  list_untested(report_, matcher_, coverage_);
  return report_;
}

} // namespace tacit::checker
