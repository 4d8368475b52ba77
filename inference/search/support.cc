// Evidence is counted in nats: the number of independent chances that a candidate had to fail,
// times the surprise of passing each, minus the logarithm of how many candidates were tried. For a
// line to be shown, distinct samples may count as chances. For it to be enforced, only runs do.
#include "inference/search/support.h"

#include "base/text.h"
#include "inference/evidence/packed_rows.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numeric>

namespace tacit::inference {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

constexpr size_t subsample_size = 24;
constexpr size_t shuffled_size = 1024;
constexpr size_t most_distinct = 1000;
/// A probability of about one in fifty.
constexpr double least_nats = 4;
constexpr double least_hard_cases = 3;
/// A cap, since a very surprising rule can still have rare exceptions.
constexpr double greatest_surprise = 3;

double surprise_of(double failures) {
  return std::min(-std::log1p(-failures), greatest_surprise);
}

/// A function's result does depend on its inputs. So a claim with a premise pays only half of its
/// search cost, and a rule that covers much of its outcome pays none.
double search_discount_for(const Candidate& candidate, PointKind kind) {
  if (candidate.premise == nullptr || kind == PointKind::table) {
    return 0;
  }
  return candidate.search_cost *
         (candidate.topic == Topic::rule ? std::min(1.0, 0.5 + 2 * candidate.coverage) : 0.5);
}

/// A conditional line that is not enforced is seldom worth a reader's time.
double notable_nats_for(const Candidate& candidate, PointKind kind) {
  constexpr double for_a_premise = 12;
  constexpr double for_a_rule = 24;
  return candidate.premise == nullptr                                 ? least_nats
         : candidate.topic == Topic::rule && kind != PointKind::table ? for_a_rule
                                                                      : for_a_premise;
}

/// Where a premise leaves two variables constant, any equation that fits the constants holds.
size_t least_distinct_for(const Candidate& candidate, const Point& point) {
  constexpr size_t to_show_a_relation = 3;
  if (!point.footprint.is_known || candidate.premise == nullptr ||
      candidate.claim->op != Op::equal) {
    return 0;
  }
  const std::vector<size_t> columns = columns_of(candidate.claim);
  const auto is_another_number = [&](size_t column) {
    const Variable& variable = point.variables[column];
    return variable.path != point.variables[columns[0]].path &&
           !is_among(variable.kind, {Kind::pointer, Kind::boolean, Kind::enumeration});
  };
  return std::ranges::any_of(columns, is_another_number) ? to_show_a_relation : 0;
}

/// Draws each column from different rows, which destroys any relation between columns.
Block shuffle_columns(const Samples& samples) {
  Block shuffled{.events = std::vector<Event>(shuffled_size)};
  for (size_t i = 0; i < samples.block.columns.size(); ++i) {
    const Column& from = samples.block.columns[i];

    Column& to = shuffled.columns.emplace_back();
    for (uint64_t k = 0; k < shuffled_size; ++k) {
      to.add_row(from, (mix_hash(mix_hash(1, i), k) >> 16U) % samples.block.rows());
    }
  }
  return shuffled;
}

} // namespace

Training::Training(std::vector<const Samples::Visit*> chosen, size_t row_count)
    : visits(std::move(chosen)) {
  std::vector<bool> is_used(row_count);
  for (const Samples::Visit* visit : visits) {
    std::ranges::for_each(visit->rows, [&](uint32_t row) { is_used[row] = true; });
  }
  rows = {row_count, [&](size_t row) -> bool { return is_used[row]; }};
}

Training Training::without(size_t fold, const Samples& samples) {
  assert(fold <= no_fold && "there is no such fold");
  std::vector<const Samples::Visit*> visits;
  for (const Samples::Visit& visit : samples.visits) {
    if (fold_of(visit.run) != fold) {
      visits.push_back(&visit);
    }
  }
  return {std::move(visits), samples.block.rows()};
}

CandidateTester::CandidateTester(const Samples& samples) : samples_(samples) {
  assert(samples.block.columns.size() == samples.point->variables.size() &&
         "each variable has a column");
  assert(samples.counts.size() == samples.block.rows() &&
         samples.only_fold.size() == samples.block.rows() && "each row has a count and a fold");
  const size_t rows = samples.block.rows();
  for (size_t i = 0; i < subsample_size && rows > 4 * subsample_size; ++i) {
    subsample_rows_.push_back(static_cast<uint32_t>((2 * i + 1) * rows / (2 * subsample_size)));
  }
  subsample_ = select_rows(samples.block, subsample_rows_);
}

CandidateTester::Verdicts& CandidateTester::verdicts(const Expr& condition) {
  const auto [entry, is_new] = verdicts_.try_emplace(condition);
  Verdicts& found = entry->second;
  if (is_new) {
    const std::vector<Truth> truths = evaluate_condition(condition, samples_.block);
    found.held = {truths.size(), [&](size_t row) { return truths[row] == Truth::held; }};
    found.violated = {truths.size(), [&](size_t row) { return truths[row] == Truth::violated; }};
  }
  return found;
}

const Values& CandidateTester::keys(const Term& term) {
  const auto [entry, is_new] = keys_.try_emplace(term.expr);
  return is_new ? entry->second = keys_of(term, samples_.block) : entry->second;
}

bool CandidateTester::is_refuted_by_subsample(const Expr& condition) const {
  const std::vector<Truth> truths = evaluate_condition(condition, subsample_);
  std::optional<size_t> fold;
  for (size_t i = 0; i < truths.size(); ++i) {
    const size_t own = samples_.only_fold[subsample_rows_[i]];
    if (truths[i] == Truth::violated &&
        (own == no_fold || std::exchange(fold, own).value_or(own) != own)) {
      return true;
    }
  }
  return false;
}

std::optional<std::vector<uint32_t>> CandidateTester::refuting_runs(const Candidate& candidate) {
  assert(candidate.claim != nullptr && "a family proposed a candidate without a claim");
  assert((candidate.surprise >= 0 || candidate.surprise == by_shuffling) &&
         "a surprise is minus the logarithm of a probability");
  if (!verdicts_.contains(candidate.claim) && is_refuted_by_subsample(candidate.whole())) {
    return std::nullopt;
  }
  const RowSet violated = rows_breaking(candidate);
  std::vector<uint32_t> runs;
  for (const Samples::Visit& visit :
       violated.count() > 0 ? std::span(samples_.visits) : std::span<const Samples::Visit>()) {
    if (std::ranges::any_of(visit.rows, [&](uint32_t row) { return violated.contains(row); })) {
      if (!runs.empty() && fold_of(runs[0]) != fold_of(visit.run)) {
        return std::nullopt;
      }
      runs.push_back(visit.run);
    }
  }
  return runs;
}

RowSet CandidateTester::rows_testing(const Candidate& candidate) {
  const RowSet& held = rows_where(candidate.claim);
  return candidate.premise == nullptr ? held : held & rows_where(candidate.premise);
}

RowSet CandidateTester::rows_breaking(const Candidate& candidate) {
  const RowSet& violated = verdicts(candidate.claim).violated;
  return candidate.premise == nullptr ? violated : violated & rows_where(candidate.premise);
}

CandidateTester::Count CandidateTester::count(const RowSet& rows, const Training& training) const {
  // Equal rows of a table are separate draws, and show that a value is common.
  const bool is_table = samples_.point->kind == PointKind::table;
  Count result{.rows = is_table ? samples_in(rows & training.rows) : rows.common(training.rows)};
  for (const Samples::Visit* visit : training.visits) {
    if (std::ranges::any_of(visit->rows, [&](uint32_t row) { return rows.contains(row); })) {
      ++result.runs;
    }
  }
  return result;
}

uint64_t CandidateTester::samples_in(const RowSet& rows) const {
  uint64_t total = 0;
  rows.for_each([&](size_t row) { total += samples_.counts[row]; });
  // Samples that were thinned away count only if every row that stands for them does.
  for (const Samples::Visit& visit : samples_.visits) {
    total += visit.unkept > 0 && std::ranges::all_of(
                                     visit.rows, [&](uint32_t row) { return rows.contains(row); })
                 ? visit.unkept
                 : 0;
  }
  return total;
}

const std::vector<uint64_t>& CandidateTester::hashes_of(size_t column) {
  std::vector<uint64_t>& hashes = column_hashes_[column];
  if (hashes.empty()) {
    hashes.resize(samples_.block.rows());
    hash_column(samples_.block.columns[column], hashes);
  }
  return hashes;
}

size_t CandidateTester::distinct_values(std::span<const size_t> columns, const RowSet& rows,
                                        size_t most) {
  std::vector<const std::vector<uint64_t>*> hashes(columns.size());
  std::ranges::transform(columns, hashes.begin(), [&](size_t each) { return &hashes_of(each); });
  boost::unordered_flat_map<uint64_t, bool> seen;
  rows.for_each([&](size_t row) {
    if (seen.size() < most) {
      seen[std::accumulate(
          hashes.begin(), hashes.end(), uint64_t{0},
          [&](uint64_t hash, const auto* column) { return 3 * hash + (*column)[row]; })];
    }
  });
  return seen.size();
}

const RowSet& CandidateTester::rows_changing(size_t column) {
  const auto [entry, is_new] = changes_.try_emplace(column);
  if (is_new) {
    const Point& point = *samples_.point;
    const std::optional<size_t> before = point.find(point.variables[column].path, true);
    const std::vector<uint64_t>& now = hashes_of(column);
    const std::vector<uint64_t>* then = before ? &hashes_of(*before) : nullptr;
    entry->second = {now.size(),
                     [&](size_t row) { return then == nullptr || now[row] != (*then)[row]; }};
  }
  return entry->second;
}

double CandidateTester::shuffled_surprise(const Expr& claim) {
  std::optional<double>& failures = verdicts(claim).shuffled_failures;
  if (!failures) {
    const std::vector<Truth> truths = evaluate_condition(
        claim, shuffled_ ? *shuffled_ : shuffled_.emplace(shuffle_columns(samples_)));
    const auto violated = static_cast<double>(std::ranges::count(truths, Truth::violated));
    // Subtract one standard error, so that luck in the shuffle is not taken for evidence.
    failures = (violated - std::sqrt(violated)) /
               (violated + static_cast<double>(std::ranges::count(truths, Truth::held)) + 1);
  }
  return surprise_of(*failures);
}

double CandidateTester::surprise(const Candidate& candidate, const Training& training) {
  const bool is_measured = candidate.surprise == by_shuffling;
  const double own = is_measured ? shuffled_surprise(candidate.claim) : candidate.surprise;
  if (candidate.premise == nullptr) {
    return own;
  }
  // A premise is informative only to the extent that the claim fails without it.
  const Verdicts& claim = verdicts(candidate.claim);
  const auto failures = static_cast<double>(claim.violated.common(training.rows));
  const double contrast =
      surprise_of(failures / (failures + static_cast<double>(claim.held.common(training.rows))));
  return is_measured ? std::min(own, contrast) : contrast;
}

Support CandidateTester::support(const Candidate& candidate, const Training& training) {
  assert(rows_breaking(candidate).common(training.rows) == 0 &&
         "a training run refutes the candidate");
  const bool is_conditional = candidate.premise != nullptr;
  const RowSet tested = rows_testing(candidate);
  const Count all = count(tested, training);
  const bool is_measured = candidate.surprise == by_shuffling;
  const size_t least_distinct =
      std::max<size_t>(candidate.least_distinct, least_distinct_for(candidate, *samples_.point));
  const size_t distinct =
      is_measured || least_distinct > 0
          ? distinct_values(columns_of(candidate.claim), tested & training.rows, most_distinct)
          : all.rows;
  Support result{.runs = all.runs};
  // The least, the greatest or the sum of a single element says nothing.
  const auto reduces_one_element = [&](const Node& node) {
    if (!is_among(node.op, {Op::min, Op::max, Op::sum}) || node.operands.size() != 1) {
      return false;
    }
    const Expr is_longer = make(Op::greater, {make(Op::size, {node.operands[0]}), integer(1)});
    return count(tested & rows_where(is_longer), training).rows < 2;
  };
  if (all.runs == 0 || distinct < least_distinct ||
      (samples_.point->footprint.is_known && has_node(candidate.claim, reduces_one_element))) {
    return result;
  }
  if (candidate.reason == Reason::assertion) {
    return {.runs = all.runs,
            .is_chance = false,
            .is_notable = true,
            .strength = static_cast<double>(all.runs),
            .rarest_runs = all.runs};
  }
  Count rarest = all;
  for (const Expr& hard_case : candidate.hard_cases) {
    const Count reached = count(tested & rows_where(hard_case), training);
    rarest = {std::min(rarest.runs, reached.runs), std::min(rarest.rows, reached.rows)};
  }
  const auto chances = [](const Count& each, size_t most_rows) {
    return static_cast<double>(
        std::max(each.runs, std::min({each.rows, most_rows, most_distinct})));
  };
  const double hard_cases = chances(rarest, most_distinct);
  // Hard cases are the evidence for a plain claim, and an extra test for the others. Samples that
  // repeat a few combinations of values count as fewer chances to fail.
  const bool rests_on_hard_cases = !candidate.hard_cases.empty() && !is_measured && !is_conditional;
  const double nats = (rests_on_hard_cases ? hard_cases : chances(all, distinct * distinct)) *
                          surprise(candidate, training) -
                      candidate.search_cost;
  const PointKind kind = samples_.point->kind;
  const double credited = nats + search_discount_for(candidate, kind);
  result.is_chance = credited < least_nats || hard_cases < least_hard_cases;
  result.is_notable =
      !result.is_chance && nats >= notable_nats_for(candidate, kind) &&
      (!candidate.is_incidental || hard_cases >= static_cast<double>(all.runs) / 10);
  result.rarest_runs = rarest.runs;
  const size_t supporting_runs =
      candidate.hard_cases.empty() ? all.runs : std::min(all.runs, 2 * rarest.runs);
  result.strength = result.is_chance ? 0 : std::min(credited, static_cast<double>(supporting_runs));
  return result;
}

} // namespace tacit::inference
