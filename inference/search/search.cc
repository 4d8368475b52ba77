// The families propose candidates from summaries of all the rows, and again from the rows that meet
// each premise. The CandidateTester then evaluates each on every row, and scores those that no row
// breaks.
//
// The same search is repeated without each fold of the runs. A candidate that it proposes and that
// the fold breaks is a false alarm that could have happened. It is recorded for that run. Each
// candidate is evaluated only once for all these searches. From those alarms, select/ learns the
// risk of each kind of line, and sets the threshold for enforcing.
#include "inference/search/search.h"

#include "inference/evidence/packed_rows.h"
#include "inference/families/families.h"
#include "inference/search/exclusions.h"
#include "inference/search/growth.h"
#include "inference/search/lifetimes.h"
#include "inference/search/quoting.h"
#include "inference/terms/premises.h"
#include "spec/expr/binder.h"

#include <algorithm>
#include <cassert>
#include <cmath>

namespace tacit::inference {

using namespace analysis;
using namespace base;
using namespace spec;
using namespace trace;

namespace {

constexpr size_t least_rows = 2;
constexpr uint64_t least_repeats = 10;
/// Whether the view has more terms than some family can combine. These are the lowest such limits.
bool exceeds_term_limits(const View& view) {
  constexpr ptrdiff_t in_triples = 14;
  constexpr ptrdiff_t in_equations = 24;
  const auto with_more_values_than = [&](size_t count) {
    return std::ranges::count_if(view.series, [&](const Series& each) {
      return each.term->is_basic() && each.summary.set.size() > count;
    });
  };
  return with_more_values_than(3) > in_triples || with_more_values_than(1) > in_equations;
}

bool is_subscripted_by(const Expr& expr, const Expr& index) {
  return has_node(expr, [&](const Node& node) {
    return node.op == Op::element && columns_of(node.operands[1]) == columns_of(index);
  });
}

/// A claim about `a[return]` is not evaluated where the result is negative, and should say so.
void guard_subscripts(const View& view, Candidates& candidates) {
  for (const Series& result : view.series) {
    if (view.terms.all || !is_result(result.expr()) || result.summary.range.least >= 0) {
      continue;
    }
    for (Candidate& each : candidates) {
      if (each.premise == nullptr && is_subscripted_by(each.claim, result.expr())) {
        each.claim =
            make(Op::implies, {make(Op::greater_equal, {result.expr(), integer(0)}), each.claim});
      }
    }
  }
}

std::vector<uint32_t> numbers_in(const RowSet& rows) {
  std::vector<uint32_t> numbers;
  rows.for_each([&](uint32_t row) { numbers.push_back(row); });
  return numbers;
}

class Search {
public:
  /// It makes all its choices, even of terms, from the `training` runs alone.
  Search(const Samples& samples, CandidateTester& tester, Training training,
         const SearchSettings& settings, bool all)
      : samples_(samples), tester_(tester), training_(std::move(training)),
        rows_(numbers_in(training_.rows)),
        part_(rows_.size() == samples.block.rows() ? Block() : select_rows(samples.block, rows_)),
        terms_(terms_of(samples.point, samples.retention, &training_block(), all)),
        premises_(premises_from_schema(terms_)), roles_(*samples.point, training_block()),
        settings_(settings) {
    for (const Term& term : terms_.scalars) {
      values_.push_back(tester.keys(term));
    }
    // Where the rows were thinned, only the Sieve's own conjectures were tried on all of them.
    Terms tried = terms_;
    tried.all = all && samples.retention == Retention::complete;
    for (const Candidate& candidate : conjecture(tried)) {
      const std::optional<std::vector<uint32_t>> refuting_runs = tester.refuting_runs(candidate);
      if (refuting_runs && (all || belongs_to_point(candidate))) {
        conjectures_.push_back(candidate);
      }
      if (!all && is_worth_a_premise(candidate) && (!refuting_runs || !refuting_runs->empty())) {
        refuted_.push_back(candidate);
      }
      if (all) {
        tester.clear_cache();
      }
    }
  }

  [[nodiscard]] bool is_wide() const { return is_wide_; }

  [[nodiscard]] const VariableRoles& roles() const { return roles_; }
  [[nodiscard]] const Training& training() const { return training_; }

  [[nodiscard]] LineFacts facts_of(const Candidate& candidate) const {
    return {{*samples_.point, settings_.program_facts, roles_, training_, tester_}, candidate};
  }

  /// Scores a line that its runs support, and that no exclusion applies to.
  void appraise(const LineFacts& line, Finding& finding) const {
    Appraisal appraisal;
    if (line.point.footprint.is_known) {
      finding.features = features_of(line, finding.support);
      appraisal = inference::appraise(finding.features, settings_.weights);
    } else {
      appraisal = appraise_without_code(line.candidate, line.point, finding.support);
    }
    finding.may_be_enforced = finding.may_be_enforced && !line.candidate.is_habit;
    finding.worth = appraisal.worth;
    finding.merit = appraisal.merit;
  }

  void try_on_growth(const Candidate& candidate, Finding& finding) {
    if (samples_.point->footprint.is_known && needs_trial_on_growth(candidate)) {
      finding.needs_larger_runs = !growth().has_found(candidate);
      finding.may_be_enforced = finding.may_be_enforced && !finding.needs_larger_runs &&
                                !growth().casts_doubt_on(candidate, tester_, training_);
    }
  }

  Candidates candidates() {
    Candidates all = proposals(nullptr);
    std::erase_if(all, std::bind_front(&Search::is_quoting, this));
    return all;
  }

  /// Those that some of the other rows break, and no row that it learns from.
  Candidates candidates_broken_by(const RowSet& held_out) {
    Candidates all = proposals(&held_out);
    std::erase_if(all, [&](const Candidate& each) {
      const std::optional<std::vector<uint32_t>> runs = tester_.refuting_runs(each);
      return !runs || runs->empty() || tester_.rows_breaking(each).common(training_.rows) > 0 ||
             is_quoting(each);
    });
    return all;
  }

private:
  [[nodiscard]] bool is_quoting(const Candidate& candidate) const {
    return !settings_.with_all && !candidate.is_in_code && candidate.reason != Reason::assertion &&
           quotes_data(candidate.source == PremiseSource::branch ? candidate.claim
                                                                 : candidate.whole(),
                       *samples_.point, settings_.program_facts.literals);
  }

  [[nodiscard]] const Block& training_block() const {
    return rows_.size() == samples_.block.rows() ? samples_.block : part_;
  }

  /// This takes a search of its own, so it is lazy: most folds never need it.
  const Growth& growth() {
    if (growth_) {
      return *growth_;
    }
    const Training smaller =
        smaller_runs(training_, settings_.program_facts.run_sizes, samples_.block.rows());
    if (smaller.rows == training_.rows) {
      return growth_.emplace();
    }
    Search search(samples_, tester_, smaller, settings_, /*all=*/false);
    Candidates found = search.candidates();
    std::erase_if(
        found, [&](const Candidate& each) { return !why_excluded(search.facts_of(each)).empty(); });
    return growth_.emplace(found, tester_, smaller, training_);
  }

  /// With `held_out`, it leaves out the premises that none of those rows meet.
  Candidates proposals(const RowSet* held_out) {
    View whole{terms_, samples_.block, rows_};
    summarize(whole, values_, nullptr);
    is_wide_ = is_wide_ || exceeds_term_limits(whole);
    Candidates all = propose(whole);
    propose_lifetimes(whole, settings_.program_facts, all);
    guard_subscripts(whole, all);
    all.insert(all.end(), conjectures_.begin(), conjectures_.end());
    if (terms_.all) {
      return all;
    }
    std::vector<Premise> premises = premises_;
    std::ranges::copy(premises_from_data(whole), std::back_inserter(premises));
    std::set<std::vector<uint32_t>> seen;
    for (const Premise& premise : premises) {
      View part{terms_, samples_.block, whole.rows, premise.kind};
      const RowSet& met = tester_.rows_where(premise.condition);
      std::erase_if(part.rows, [&](uint32_t row) { return !met.contains(row); });
      // One row is enough for a case of a small table, such as a switch over an enum, if it recurs.
      const bool is_a_case = part.rows.size() == 1 && premise.kind == View::Premise::on_input &&
                             samples_.counts[part.rows[0]] >= least_repeats;
      if ((part.rows.size() >= least_rows || is_a_case) && part.rows.size() < whole.rows.size() &&
          seen.insert(part.rows).second && (held_out == nullptr || met.common(*held_out) > 0)) {
        summarize(part, values_, &whole);
        add_conditional(part, premise, std::log(static_cast<double>(premises.size())), all);
      }
    }
    return all;
  }

  /// After the entry, a fact about the inputs alone is left to the entry point.
  [[nodiscard]] bool belongs_to_point(const Candidate& candidate) const {
    if (samples_.point->kind == PointKind::entry ||
        is_among(candidate.topic, {Topic::frame, Topic::modifies})) {
      return true;
    }
    return std::ranges::any_of(columns_of(candidate.claim), [&](size_t column) {
      const Variable& variable = samples_.point->variables[column];
      const auto sequence = std::ranges::find(terms_.sequences, &variable, &SequenceTerm::variable);
      return sequence != terms_.sequences.end() ? !sequence->is_input
                                                : !variable.original && !variable.by_value;
    });
  }

  void add_conditional(const View& part, const Premise& premise, double search_cost,
                       Candidates& all) const {
    Candidates found = propose(part);
    std::ranges::copy_if(refuted_, std::back_inserter(found), [&](const Candidate& each) {
      return part.wants(!belongs_to_point(each));
    });
    const std::vector<size_t> tested = columns_of(premise.condition);
    for (Candidate& candidate : found) {
      // A claim about only the premise's own variables is left to their unconditional invariants.
      if (!candidate.is_incidental && !std::ranges::includes(tested, columns_of(candidate.claim))) {
        candidate.premise = premise.condition;
        candidate.source = premise.source;
        candidate.search_cost =
            search_cost +
            std::max(candidate.search_cost, std::log(static_cast<double>(part.series.size() + 1)));
        all.push_back(std::move(candidate));
      }
    }
  }

  const Samples& samples_;
  CandidateTester& tester_;
  Training training_;
  std::vector<uint32_t> rows_;
  Block part_; ///< those rows, unless they are all
  Terms terms_;
  std::vector<Values> values_;
  std::vector<Premise> premises_;
  VariableRoles roles_;
  const SearchSettings& settings_;
  std::optional<Growth> growth_;
  bool is_wide_ = false;
  Candidates conjectures_;
  Candidates refuted_; ///< conjectures that may yet hold under a premise
};

LineKind kind_of(const LineFacts& line) {
  const Candidate& candidate = line.candidate;
  return {line.point.kind,      candidate.topic,
          candidate.source,     line.point.footprint.is_known && !line.has_output,
          candidate.is_in_code, candidate.reason};
}

void cross_validate(const Samples& samples, CandidateTester& tester, size_t fold,
                    const SearchSettings& settings, PointFindings& result) {
  // A fold can break a line only if it has a row that no other fold has.
  const RowSet held_out(samples.block.rows(),
                        [&](size_t row) { return samples.only_fold[row] == fold; });
  if (const size_t own = held_out.count(); own == 0 || own == samples.block.rows()) {
    return;
  }
  Search search(samples, tester, Training::without(fold, samples), settings, /*all=*/false);
  assert(std::ranges::none_of(search.training().visits,
                              [&](const auto* each) { return fold_of(each->run) == fold; }) &&
         "a held-out fold must not guide the search");
  std::map<std::pair<uint32_t, LineKind>, double> merits;
  for (const Candidate& candidate : search.candidates_broken_by(held_out)) {
    const LineFacts line = search.facts_of(candidate);
    if (!why_excluded(line).empty()) {
      continue;
    }
    Finding broken{.support = tester.support(candidate, search.training())};
    if (broken.support.is_chance) {
      continue;
    }
    search.appraise(line, broken);
    if (line.point.footprint.is_known && broken.merit <= settings.least_merit &&
        candidate.reason != Reason::assertion) {
      continue;
    }
    search.try_on_growth(candidate, broken);
    const auto runs = broken.may_be_enforced ? tester.refuting_runs(candidate) : std::nullopt;
    for (const uint32_t run : runs.value_or(std::vector<uint32_t>())) {
      double& highest = merits[{run, kind_of(line)}];
      highest = std::max(highest, broken.merit);
    }
  }
  for (const auto& [key, merit] : merits) {
    result.alarms.push_back({key.first, key.second, merit});
  }
}

std::optional<Finding> finding_if_unrefuted(CandidateTester& tester, const Training& all,
                                            const Candidate& candidate) {
  const std::optional<std::vector<uint32_t>> refuting_runs = tester.refuting_runs(candidate);
  if (!refuting_runs || !refuting_runs->empty()) {
    return std::nullopt;
  }
  Support support = tester.support(candidate, all);
  support.samples = tester.samples_in(tester.rows_testing(candidate));
  const Topic topic =
      candidate.premise != nullptr && !is_among(candidate.topic, {Topic::equation, Topic::rule})
          ? Topic::condition
          : candidate.topic;
  return support.runs == 0 ? std::nullopt
                           : std::optional(Finding{candidate.whole(), topic, support});
}

/// Relaxes `<` to `<=` between a stored position and a size that the function only reads. The texts
/// in tests tend to end alike, as in a newline, so that no position ever reaches the end.
Expr relax_bound_on_position(const Expr& line, const Point& point) {
  if (is_among(line->op, {Op::implies, Op::all})) {
    Node node = *line;
    node.operands.back() = relax_bound_on_position(node.operands.back(), point);
    return make(std::move(node));
  }
  if (!is_among(line->op, {Op::less, Op::greater})) {
    return line;
  }
  const Expr& position = line->operands[line->op == Op::less ? 0 : 1];
  const Expr& limit = line->operands[line->op == Op::less ? 1 : 0];
  const std::vector<size_t> columns = columns_of(limit);
  if (position->op != Op::variable || columns.size() != 1) {
    return line;
  }
  const Variable& whole = point.variables[columns[0]];
  const bool is_a_size = limit->op == Op::size
                             ? whole.shape == Shape::text
                             : limit->op == Op::variable && whole.path.has_fields() &&
                                   !whole.path.has(Path::Move::subscript) &&
                                   (whole.touches & written) == 0;
  const bool is_stored = position->path.ends_with(Path::Move::target) ||
                         position->path.has(Path::Move::subscript) || position->path.has_elements();
  return is_a_size && is_stored
             ? make(line->op == Op::less ? Op::less_equal : Op::greater_equal, line->operands)
             : line;
}

/// Whether binding the line again gives the same line. The binder may take `a[i]` for an element
/// that was recorded by itself, which is present even where the subscript is outside the sequence.
bool reads_back(const Expr& line, const Point& point) {
  return !has_op(line, Op::element) || are_same(try_bind(line, point), line);
}

/// The simplest wording that means what was tested, or null.
Expr wording_of(const Candidate& candidate, const VariableRoles& roles, const Point& point) {
  const bool may_loosen = point.footprint.is_known && is_in_function(point.kind) &&
                          candidate.reason != Reason::assertion;
  const Expr line =
      may_loosen ? relax_bound_on_position(candidate.whole(), point) : candidate.whole();
  const Expr simple = roles.simplified(line);
  return reads_back(simple, point) ? simple : reads_back(line, point) ? line : nullptr;
}

void add_findings(Search& search, CandidateTester& tester, bool with_all, PointFindings& result) {
  // Without the code, even a range of inputs is worth a reader's look.
  const bool needs_worth = !with_all && result.point->footprint.is_known;
  for (const Candidate& candidate : search.candidates()) {
    const LineFacts line = search.facts_of(candidate);
    const std::string_view exclusion = why_excluded(line);
    std::optional<Finding> finding =
        !exclusion.empty() && needs_worth
            ? std::nullopt
            : finding_if_unrefuted(tester, search.training(), candidate);
    if (!finding || (!with_all && finding->support.is_chance)) {
      continue;
    }
    finding->expr = wording_of(candidate, search.roles(), *result.point);
    if (finding->expr == nullptr) {
      continue;
    }
    finding->exclusion = exclusion;
    finding->kind = kind_of(line);
    if (exclusion.empty()) {
      search.appraise(line, *finding);
      search.try_on_growth(candidate, *finding);
    }
    (finding->support.is_chance ? result.others : result.findings).push_back(std::move(*finding));
  }
}

/// Thinned rows represent the others only for what the families look for, so an old line may have
/// to be found again.
void try_old_line(OldLine& line, CandidateTester& tester, const Training& all,
                  const Literals& literals, const PointFindings& result) {
  const std::optional<Finding> finding =
      finding_if_unrefuted(tester, all, {.claim = line.expr, .surprise = 0});
  const auto is_found = [&](const Expr& claim) {
    return std::ranges::any_of(result.findings, [&](const Finding& each) {
      return std::ranges::any_of(simple_claims(each.expr), std::bind_front(are_same, claim));
    });
  };
  const bool needs_no_finding =
      result.retention == Retention::complete && !quotes_data(line.expr, *result.point, literals);
  line.holds =
      finding && (needs_no_finding || std::ranges::all_of(simple_claims(line.expr), is_found));
  line.support = finding ? finding->support : Support();
}

/// For each column of a function's point, whether it is ever missing for a reason other than a null
/// pointer on its path.
std::vector<bool> columns_with_gaps(const Samples& samples) {
  const Point& point = *samples.point;
  std::vector<bool> gaps(point.variables.size());
  for (size_t index = 0; index < gaps.size() && is_in_function(point.kind); ++index) {
    std::vector<const Column*> parents;
    for (size_t at = index; parents.size() < point.variables.size();) {
      const std::optional<size_t> parent =
          point.find(point.variables[at].parent, point.variables[at].original);
      if (!parent) {
        break;
      }
      parents.push_back(&samples.block.columns[at = *parent]);
    }
    const Column& column = samples.block.columns[index];
    bool has_gap = false;
    for (size_t row = 0; row < column.presence.size() && !has_gap; ++row) {
      has_gap = column.presence[row] != Presence::present && point.variables[index].width != 0 &&
                std::ranges::none_of(parents, [&](const Column* each) {
                  return each->presence[row] == Presence::present && each->values[row] == 0;
                });
    }
    gaps[index] = has_gap;
  }
  return gaps;
}

Spreads spreads_of(const Samples& samples) {
  Spreads spreads;
  for (const Measure& measure : measures_of(*samples.point)) {
    const std::vector<double> values = numbers_of(measure.expr, samples.block);
    std::vector<Extent> runs;
    for (const Samples::Visit& visit : samples.visits) {
      Extent extent;
      std::ranges::for_each(visit.rows, [&](uint32_t row) { extent.add(values[row]); });
      if (!extent.is_empty()) {
        runs.push_back(extent);
      }
    }
    if (!runs.empty()) {
      spreads.emplace(measure.name, Spread::of(runs));
    }
  }
  return spreads;
}

std::vector<std::string> examples_of(const Samples& samples, std::span<const Finding> findings,
                                     CandidateTester& tester) {
  constexpr size_t spread = 6;
  constexpr size_t most = 24;
  std::set<size_t> rows;
  for (size_t i = 0; i < spread; ++i) {
    rows.insert((2 * i + 1) * samples.block.rows() / (2 * spread));
  }
  for (const Finding& finding : findings) {
    if (rows.size() < most) {
      const RowSet& tested = tester.rows_where(finding.expr);
      bool is_met = std::ranges::any_of(rows, [&](size_t row) { return tested.contains(row); });
      tested.for_each([&](size_t row) { is_met = is_met || rows.insert(row).second; });
    }
  }
  std::vector<std::string> packed(rows.size());
  std::ranges::transform(rows, packed.begin(),
                         [&](size_t row) { return pack_row(*samples.point, samples.block, row); });
  return packed;
}

} // namespace

PointFindings search(Samples samples, SearchSettings settings) {
  samples.point = settings.program_facts.hints.applied_to(samples.point);
  const bool with_all = settings.with_all;
  PointFindings result{samples.point, samples.retention};
  CandidateTester tester(samples);
  const Training all_runs = Training::without(no_fold, samples);
  Search search(samples, tester, all_runs, settings, /*all=*/false);
  add_findings(search, tester, with_all, result);
  for (OldLine& line : settings.old_lines) {
    try_old_line(line, tester, all_runs, settings.program_facts.literals, result);
  }
  result.old_lines = std::move(settings.old_lines);
  result.is_wide = search.is_wide();
  if (!with_all) {
    result.examples = examples_of(samples, result.findings, tester);
  }
  for (size_t fold = 0; fold < fold_count; ++fold) {
    cross_validate(samples, tester, fold, settings, result);
  }
  for (Candidate& candidate :
       with_all ? Search(samples, tester, all_runs, settings, /*all=*/true).candidates()
                : Candidates()) {
    tester.clear_cache();
    if (candidate.topic == Topic::modifies) {
      continue;
    }
    // Chance does not matter here, so it is not measured.
    if (std::optional<Finding> finding = finding_if_unrefuted(tester, all_runs,
                                                              {.claim = candidate.claim,
                                                               .topic = candidate.topic,
                                                               .surprise = 0,
                                                               .is_incidental = true,
                                                               .premise = candidate.premise})) {
      result.others.push_back(std::move(*finding));
    }
  }
  result.spreads = spreads_of(samples);
  const std::vector<bool> gaps = columns_with_gaps(samples);
  for (std::vector<Finding>* list : {&result.findings, &result.others}) {
    for (Finding& finding : *list) {
      for_each_variable(finding.expr, [&](const Node& variable) {
        finding.has_gaps = finding.has_gaps || gaps[variable.column];
      });
    }
  }
  for (const Column& column : samples.block.columns) {
    result.presence.emplace_back(column.presence.size(), [&](size_t row) {
      return column.presence[row] != Presence::missing;
    });
  }
  return result;
}

} // namespace tacit::inference
