#include "review/sample_store.h"

#include "base/text.h"
#include "checker/checker.h"
#include "review/plot.h"
#include "review/unknown_names.h"
#include "spec/expr/binder.h"
#include "spec/expr/parser.h"
#include "spec/file/laws.h"
#include "spec/file/spec_file.h"
#include "spec/logic/evaluator.h"
#include "spec/match/synthetic_point.h"

namespace tacit::review {

using namespace base;
using namespace checker;
using namespace inference;
using namespace spec;
using namespace trace;

namespace json = boost::json;
using Verdict = LineCheck::Verdict;

namespace {

LineCheck weigh(const Expr& expr, uint64_t samples, uint64_t runs) {
  return runs == 0 ? LineCheck{Verdict::untested, "No sample tests it.", expr}
                   : LineCheck{Verdict::held,
                               fmt::format("Holds in {} of {}.", count_of(samples, "sample"),
                                           count_of(runs, "run")),
                               expr};
}

LineCheck refutation(const Expr& expr, const std::pair<std::string, std::string>& sample) {
  return {Verdict::refuted, fmt::format("Refuted by {}, in run {}.", sample.first, sample.second),
          expr};
}

} // namespace

SampleStore::SampleStore(std::unique_ptr<Sources> traces) : traces_(std::move(traces)) {}

void SampleStore::finish_reading() {
  std::vector<std::string> names = names_of_runs(*evidence_);
  use({std::move(evidence_), std::move(names)});
}

void SampleStore::use(KeptSamples kept) {
  evidence_ = std::move(kept.evidence);
  run_names_ = std::move(kept.run_names);
  runs_ = evidence_->runs();
  for (const auto& [place, variants] : evidence_->places()) {
    by_name_.emplace(function_name(place.owner), std::pair(place, variants));
  }
}

const SampleStore::Variants* SampleStore::variants_at(const Place& place) const {
  const std::string_view name = function_name(place.owner);
  for (auto [each, last] = by_name_.equal_range(name); each != last; ++each) {
    const auto& [known, variants] = each->second;
    if (known.kind == place.kind && known.label == place.label &&
        (known.owner == place.owner || name == place.owner) &&
        path_ends_with(known.file, place.file)) {
      return &variants;
    }
  }
  return nullptr;
}

PointPtr SampleStore::point_at(const Place& place) const {
  const Variants* variants = variants_at(place);
  return variants == nullptr ? nullptr : *variants->front()->points.begin();
}

const Samples* SampleStore::samples_at(const Place& place) {
  const Variants* variants = variants_at(place);
  if (variants != nullptr && variants != last_.first) {
    last_ = {variants, gather(*variants, runs_)};
  }
  return variants == nullptr ? nullptr : &last_.second;
}

std::pair<std::string, std::string>
SampleStore::describe_row(const Samples& samples, const Expr& line, uint32_t row) const {
  const auto visit = std::ranges::find_if(samples.visits, [&](const Samples::Visit& each) {
    return std::ranges::count(each.rows, row) > 0;
  });
  NamedValues values = values_of(line, *samples.point, select_rows(samples.block, {&row, 1}));
  for (auto& [name, value] : values) {
    // Addresses were renumbered, so they only show which pointers are equal.
    value = value.starts_with("0x") ? "address " + value.substr(2) : value;
  }
  return {print_values(values), run_names_[visit->run]};
}

json::object SampleStore::details_of(const Invariant& line, size_t max_points) {
  const Samples* samples = samples_at(line.place);
  const Expr bound = samples == nullptr ? nullptr : try_bind(line.expr, *samples->point);
  if (bound == nullptr) {
    return {{"message", "No sample fits this line."}};
  }
  if (line.place.kind == PointKind::relation) {
    const bool is_broken = count_truths(evaluate_condition(bound, samples->block)).violated > 0;
    return {{"message",
             is_broken ? "One of these runs breaks it; tacit check shows the calls."
                       : "Each run that counts had at least three pairs of calls that tested it."}};
  }
  Plot plot = plot_of(bound, *samples, max_points);
  json::array closest;
  for (const uint32_t row : plot.closest) {
    const auto [values, run] = describe_row(*samples, bound, row);
    closest.push_back(json::array{values, run});
  }
  return {{"plot", std::move(plot.drawing)},
          {"closest", std::move(closest)},
          {"ranking", plot.ranking},
          {"thinned", samples->retention != Retention::complete}};
}

LineCheck SampleStore::try_on_traces(const Place& place, const Expr& expr) const {
  const Spec spec{.invariants = {{place, expr}}};
  Checker checker(spec, /*strict=*/true);
  traces_->read_all(checker.consumer());
  const Report report = checker.report();
  for (const RunReport& run : report.runs) {
    if (!run.violations.empty()) {
      return refutation(expr, {print_values(run.violations[0].values), run.run.name});
    }
  }
  return weigh(expr, report.lines[0].samples, report.lines[0].runs);
}

LineCheck SampleStore::try_on_samples(const Place& place, const Samples& samples,
                                      const Expr& expr) const {
  const Expr bound = bind_condition(expr, *samples.point);
  const std::vector<Truth> truths = evaluate_condition(bound, samples.block);
  if (const auto broken = std::ranges::find(truths, Truth::violated); broken != truths.end()) {
    return refutation(expr,
                      describe_row(samples, bound, static_cast<uint32_t>(broken - truths.begin())));
  }
  const bool is_thinned = samples.retention != Retention::complete;
  if (is_thinned && traces_ != nullptr) {
    return try_on_traces(place, expr);
  }
  uint64_t count = 0;
  for (size_t row = 0; row < truths.size(); ++row) {
    count += truths[row] == Truth::held ? samples.counts[row] : 0;
  }
  const auto runs = std::ranges::count_if(samples.visits, [&](const Samples::Visit& visit) {
    return std::ranges::any_of(visit.rows,
                               [&](uint32_t row) { return truths[row] == Truth::held; });
  });
  LineCheck checked = weigh(expr, count, static_cast<uint64_t>(runs));
  if (is_thinned) {
    checked.verdict = Verdict::untested;
    checked.message += " Only some samples were kept here; 'tacit run' records them all.";
  }
  return checked;
}

PointPtr SampleStore::point_for(const Place& place, const Expr& expr) {
  const Samples* samples = samples_at(place);
  return samples != nullptr ? samples->point
                            : std::make_shared<Point>(synthetic_point(place, {&expr, 1}));
}

LineCheck SampleStore::check_line(const Spec& spec, const Place& place, std::string_view text) {
  const Samples* samples = samples_at(place);
  Expr expr;
  try {
    if (is_law(place)) {
      return {Verdict::untested, "Only 'tacit fuzz --api --spec' tests a law.",
              parse_law_line(text)};
    }
    expr = parse_expr(text);
    reject_operator_mistakes(bind_condition(expr, *point_for(place, expr)));
  } catch (const ExprError& error) {
    return {Verdict::invalid, fmt::format("Column {}: {}", error.offset() + 1, error.what())};
  }
  const Invariant line{.place = place, .expr = expr, .written = true};
  std::string complaint = samples == nullptr      ? name_unknown_to_spec(spec, line)
                          : expr->op == Op::calls ? name_unknown_to_runs(spec, line, *evidence_)
                                                  : "";
  if (!complaint.empty()) {
    return {Verdict::invalid, std::move(complaint)};
  }
  return samples == nullptr ? LineCheck{Verdict::untested,
                                        "There are no samples of this place to test it on.", expr}
                            : try_on_samples(place, *samples, expr);
}

} // namespace tacit::review
