// The search has QuickSpec's plan: list small equations, keep those that testing does not refute,
// and of those that say the same, keep one. Observers stand in for equality, as with Henkel and
// Diwan.
#include "api/laws/laws.h"

#include "api/laws/candidate.h"
#include "api/laws/law_test.h"
#include "api/laws/pairs.h"
#include "base/deadline.h"
#include "base/text.h"
#include "spec/expr/parser.h"
#include "spec/expr/printer.h"
#include "spec/file/laws.h"

#include <list>
#include <ranges>

namespace tacit::api {
namespace {

constexpr size_t most_laws = 100;
constexpr size_t most_reported = 10;
/// The shares of the time by which each stage of the search is over.
constexpr double end_of_exploring = 0.08;
constexpr double end_of_catalog = 0.3;
constexpr double end_of_effects = 0.42;
constexpr double end_of_pairs = 0.55;
constexpr double end_of_admitting = 0.75;
/// Each stage does this many functions or groups however late it is, so a small library gets all.
constexpr size_t least_work = 12;
/// Of the time that laws are tested, this share goes to finding new states.
constexpr double exploring_share = 0.2;

/// A law on trial, and where it comes from.
struct LawOnTrial {
  Candidate candidate;
  const spec::Invariant* line = nullptr;
  ConjectureGroup* group = nullptr;
};

std::string describe_sides(const Plan& plan, const Evaluation& evaluation) {
  const Node& claim = plan.nodes[plan.parts.back().node];
  if (claim.kind != Node::Kind::binary || evaluation.values.empty() ||
      plan.nodes[claim.operands[0]].type.sort == Sort::object) {
    return "";
  }
  const Datum& left = evaluation.values[claim.operands[0]];
  const Datum& right = evaluation.values[claim.operands[1]];
  constexpr size_t context = 12;
  const auto same =
      static_cast<size_t>(std::ranges::mismatch(left.bytes, right.bytes).in1 - left.bytes.begin());
  const size_t start = same - std::min(same, context);
  return describe(left, start) + " against " + describe(right, start);
}

/// Sorts by kind, but puts each function's first group ahead of other functions' later ones, and a
/// new claim ahead of one that is made of many functions.
void rank_groups(std::vector<ConjectureGroup>& groups) {
  constexpr size_t per_kind = 3;
  constexpr size_t per_earlier_group = 2;
  constexpr size_t claims_per_rank = 3;
  std::ranges::stable_sort(groups, {}, &ConjectureGroup::kind);
  std::map<std::string, size_t> counts;
  std::map<std::string, size_t> claims;
  std::multimap<size_t, ConjectureGroup> ranked;
  for (ConjectureGroup& each : groups) {
    const std::string claim = shape_of({.parts = {each.conjectures[0].law.parts.back()}});
    const size_t rank = per_kind * static_cast<size_t>(each.kind) +
                        per_earlier_group * counts[each.function]++ +
                        claims[claim]++ / claims_per_rank;
    ranked.emplace(rank, std::move(each));
  }
  std::ranges::move(ranked | std::views::values, groups.begin());
}

class LawSearch {
public:
  LawSearch(Subject& subject, const LawSettings& settings)
      : subject_(subject), settings_(settings), clock_(settings.seconds),
        context_(subject.exploration(), subject.runner(0, 0), settings.is_admitted, settings.seed) {
    constexpr double seconds_per_factor = 25;
    constexpr double most = 4;
    context_.thoroughness =
        static_cast<size_t>(std::clamp(settings.seconds / seconds_per_factor, 1.0, most));
  }

  LawReport check(const spec::Spec& spec) {
    enter_lines(spec);
    explore(std::min(end_of_exploring * settings_.seconds, 1.0));
    test_until(1);
    return finish_report();
  }

  FoundLaws find(const spec::Spec& old) {
    enter_lines(old);
    for (const std::vector<spec::Invariant>* list : {&old.invariants, &old.rejected}) {
      for (const spec::Invariant& line : *list) {
        if (is_law(line.place)) {
          shapes_.insert(shape_of(spec::parse_law(print(line.expr))));
        }
      }
    }
    explore(end_of_exploring * settings_.seconds);
    conjecture();
    admit_until(end_of_admitting);
    test_until(1);
    FoundLaws found;
    // A law that got a premise just now, or whose cases are slow, has not had the tests that the
    // others have. Such laws are the likeliest to be false.
    constexpr double least_share_of_cases = 0.2;
    constexpr double enough_cases = 1000;
    const double fewest = std::min(least_share_of_cases * median_of_cases(), enough_cases);
    const auto is_firm = [&](Candidate& each) {
      return (static_cast<double>(each.tester().held()) >= fewest || each.is_exhausted()) &&
             each.has_been_tried() && each.find_support();
    };
    for (LawOnTrial& each : on_trial_) {
      if (each.line == nullptr ? is_firm(each.candidate) : !each.line->is_kept()) {
        found.laws.push_back(each.line != nullptr ? *each.line : line_for(each.candidate));
      }
    }
    // The more often one has held, the less likely it is to be false by design.
    std::ranges::stable_sort(near_laws_, {}, [](const Candidate& each) {
      return static_cast<double>(each.count_broken()) / static_cast<double>(each.tester().held());
    });
    for (const Candidate& each : near_laws_ | std::views::take(most_reported)) {
      if (std::optional<BrokenLaw> near = describe_broken(each); near && !near->test.empty()) {
        found.near_laws.push_back(std::move(*near));
      }
    }
    found.of_old = finish_report();
    return found;
  }

private:
  /// Until that share of the time is over.
  [[nodiscard]] double left_until(double share) const {
    return clock_.left() - (1 - share) * settings_.seconds;
  }

  [[nodiscard]] bool has_time(size_t done, double share) const {
    return done < least_work ? !base::Deadline::was_interrupted() : left_until(share) > 0;
  }

  [[nodiscard]] double median_of_cases() const {
    std::vector<size_t> counts;
    counts.reserve(on_trial_.size());
    for (const LawOnTrial& each : on_trial_) {
      counts.push_back(each.candidate.tester().held());
    }
    std::ranges::sort(counts);
    return counts.empty() ? 0 : static_cast<double>(counts[(counts.size() - 1) / 2]);
  }

  void show_progress(std::string_view stage) const {
    settings_.progress(fmt::format("{}: {}, {:.0f} s left", stage,
                                   base::count_of(on_trial_.size(), "law"), clock_.left()));
  }

  void enter_lines(const spec::Spec& spec) {
    for (const spec::Invariant& line : spec.invariants) {
      if (!is_law(line.place) || !line.enforced) {
        continue;
      }
      try {
        const spec::Law law = spec::parse_law(print(line.expr));
        on_trial_.push_back({{law, context_.planner.plan(law), context_}, &line});
      } catch (const spec::ExprError& error) {
        const std::string message = fmt::format("{}:{}: {}", spec.path, line.line, error.what());
        if (line.written) {
          throw base::Error("{}", message);
        }
        report_.unfit.push_back(message);
      }
    }
  }

  void explore(double seconds) {
    for (const base::Deadline deadline(seconds); deadline.left() > 0;) {
      subject_.explorer(0).step();
    }
    context_.cases.take_new_states();
  }

  void conjecture() {
    FunctionCatalog& catalog =
        catalog_.emplace(context_, [this](size_t done) { return has_time(done, end_of_catalog); });
    const std::deque<Function>& functions = catalog.functions();
    AllEffects effects;
    for (size_t i = 0; i < functions.size() && has_time(i, end_of_effects); ++i) {
      show_progress("trying each function");
      Effects& found = effects[&functions[i]] = find_effects(functions[i], catalog, context_);
      std::ranges::move(found.groups, std::back_inserter(groups_));
    }
    for (size_t i = 0; i < functions.size() && has_time(i, end_of_pairs); ++i) {
      show_progress("trying pairs of functions");
      std::ranges::move(conjecture_pairs(functions[i], effects, catalog, context_),
                        std::back_inserter(groups_));
    }
    rank_groups(groups_);
  }

  /// Narrows it for as long as it breaks. Returns whether it holds in the end.
  bool admit(std::optional<Candidate> candidate, ConjectureGroup& group) {
    while (candidate && (candidate->is_broken() || !candidate->has_been_tried())) {
      if (candidate->is_broken()) {
        note_if_near(*candidate, group);
        candidate = group.is_constant ? std::nullopt : candidate->narrowed();
      } else {
        candidate->advance();
      }
    }
    if (!candidate || !candidate->find_support()) {
      return false;
    }
    if (!shapes_.contains(shape_of(candidate->law()))) {
      on_trial_.push_back({std::move(*candidate), nullptr, &group});
    }
    return true;
  }

  /// Tries its conjectures in turn, until one holds.
  void admit(ConjectureGroup& group) {
    for (bool holds = false; !holds && !group.conjectures.empty();) {
      Conjecture first = std::move(group.conjectures.front());
      group.conjectures.erase(group.conjectures.begin());
      holds = admit(Candidate::of(std::move(first), *catalog_, context_), group);
    }
  }

  void admit_until(double share) {
    for (; next_group_ < groups_.size() && on_trial_.size() < most_laws &&
           has_time(next_group_, share);
         ++next_group_) {
      show_progress("testing conjectures");
      admit(groups_[next_group_]);
    }
  }

  /// That two observers mostly agree, or that a value is mostly 0, is no sign of a bug. And one
  /// near-law for each culprit, or else for each function and claim, is enough to read.
  void note_if_near(const Candidate& candidate, const ConjectureGroup& group) {
    constexpr size_t fewest_agreements = 1000;
    const bool is_telling =
        group.kind <= ConjectureGroup::Kind::storing ||
        (group.kind == ConjectureGroup::Kind::agreeing && candidate.tester().states() == 1 &&
         candidate.tester().held() >= fewest_agreements);
    if (!candidate.nearly_holds() || !is_telling || group.is_constant ||
        shapes_.contains(shape_of(candidate.law()))) {
      return;
    }
    const auto is_first = [&](const std::string& topic) {
      return with_near_law_.insert(topic).second;
    };
    const std::string culprit = candidate.culprit();
    const std::string claim = shape_of({.parts = {candidate.law().parts.back()}});
    if (culprit.empty() ? is_first(group.function) && is_first(claim)
                        : !lists_exceptions(candidate.law().parts[0]) &&
                              is_first("without " + culprit) && is_first("without " + claim)) {
      near_laws_.push_back(candidate);
    }
  }

  void retire(std::list<LawOnTrial>::iterator place) {
    LawOnTrial tried = std::move(*place);
    on_trial_.erase(place);
    if (tried.group != nullptr) {
      // A law that comes in later would get too few tests.
      if (left_until((1 + end_of_admitting) / 2) <= 0) {
        note_if_near(tried.candidate, *tried.group);
      } else if (!admit(std::move(tried.candidate), *tried.group)) {
        admit(*tried.group);
      }
      return;
    }
    std::optional<BrokenLaw> broken =
        report_.broken.size() < most_reported ? describe_broken(tried.candidate) : BrokenLaw();
    if (!broken) {
      report_.unsteady.push_back(tried.line->line);
      tried.candidate.suspend();
      on_trial_.push_back(std::move(tried));
      return;
    }
    broken->law = print(tried.line->expr);
    broken->line = tried.line->line;
    report_.broken.push_back(std::move(*broken));
    ++report_.tested;
    report_.cases += tried.candidate.tester().held() + tried.candidate.count_broken();
  }

  /// Each law gets about as much time as any other, and at least one round.
  void test_until(double share) {
    constexpr double seconds_between_explorations = 0.4;
    base::Deadline exploration(seconds_between_explorations);
    while (!on_trial_.empty() && !base::Deadline::was_interrupted() &&
           !(settings_.stops_at_first && !report_.broken.empty())) {
      const auto next = std::ranges::min_element(
          on_trial_, {}, [](const LawOnTrial& each) { return each.candidate.effort(); });
      if ((left_until(share) <= 0 && next->candidate.effort() > 0) ||
          next->candidate.is_suspended()) {
        break;
      }
      show_progress("testing");
      next->candidate.advance();
      if (next->candidate.is_broken()) {
        retire(next);
      }
      if (exploration.left() <= 0) {
        explore(seconds_between_explorations * exploring_share);
        exploration = base::Deadline(seconds_between_explorations);
      }
    }
  }

  [[nodiscard]] std::string text_of(const Candidate& candidate) const {
    return print(without_needless_declarations(candidate.law(), context_.planner));
  }

  [[nodiscard]] spec::Invariant line_for(const Candidate& candidate) const {
    return {.place = spec::place_of_laws(),
            .expr = spec::parse_law_line(text_of(candidate)),
            .runs = candidate.tester().states(),
            .samples = candidate.tester().held()};
  }

  /// Nothing if its test passes, as when the calls read a file that earlier cases had left.
  std::optional<BrokenLaw> describe_broken(const Candidate& candidate) {
    const double seconds = std::clamp(settings_.seconds / 60, 0.5, 5.0);
    const LawTester& tester = candidate.tester();
    const Case smallest = tester.shrink(candidate.counterexamples()[0], seconds);
    BrokenLaw broken{
        .law = text_of(candidate),
        .held = tester.held(),
        .broken = candidate.count_broken(),
        .culprit = candidate.culprit(),
        .values = describe_sides(tester.plan(),
                                 context_.evaluator.evaluate(tester.plan(), {&smallest, 1})[0])};
    broken.test = law_test_source(broken.law, tester.plan(), smallest, context_);
    Build& build = subject_.build(0);
    const std::optional<base::ExitStatus> status = build.link_test(broken.test).empty()
                                                       ? base::run_confined(build.test(), "").status
                                                       : std::nullopt;
    broken.test = status ? broken.test : "";
    return status && status->succeeded() ? std::nullopt : std::optional(std::move(broken));
  }

  LawReport finish_report() {
    for (const LawOnTrial& each : on_trial_) {
      report_.cases += each.candidate.tester().held();
      if (each.line != nullptr) {
        report_.tested += each.candidate.tester().held() > 0 ? 1 : 0;
        if (each.candidate.tester().held() == 0 && each.candidate.effort() > 0) {
          report_.untested.push_back(each.line->line);
        }
      }
    }
    return std::move(report_);
  }

  Subject& subject_;
  const LawSettings& settings_;
  base::Deadline clock_;
  LawContext context_;
  std::optional<FunctionCatalog> catalog_;
  std::vector<ConjectureGroup> groups_;
  size_t next_group_ = 0;
  std::list<LawOnTrial> on_trial_;
  std::set<std::string> shapes_; ///< of the old spec's laws
  std::vector<Candidate> near_laws_;
  std::set<std::string> with_near_law_;
  LawReport report_;
};

} // namespace

LawReport check_laws(Subject& subject, const spec::Spec& spec, const LawSettings& settings) {
  return LawSearch(subject, settings).check(spec);
}

FoundLaws find_laws(Subject& subject, const spec::Spec& old, const LawSettings& settings) {
  return LawSearch(subject, settings).find(old);
}

void replace_laws(spec::Spec& spec, std::span<const spec::Invariant> laws) {
  spec::Spec kept = take_laws(spec);
  std::erase_if(kept.invariants, [](const spec::Invariant& line) { return !line.is_kept(); });
  std::set<std::string> ids;
  for (const std::vector<spec::Invariant>* list : {&kept.invariants, &kept.rejected}) {
    std::ranges::transform(*list, std::inserter(ids, ids.end()), &spec::Invariant::id);
  }
  std::ranges::copy_if(laws, std::back_inserter(kept.invariants),
                       [&](const spec::Invariant& line) { return ids.insert(line.id()).second; });
  std::ranges::stable_sort(kept.invariants, {},
                           [](const spec::Invariant& line) { return print(line.expr); });
  add_laws(spec, kept);
}

} // namespace tacit::api
