// A run's surprise has four parts. A line that held in n runs breaks in the next with a chance of
// about 1 / (n + 1). A value is as surprising as few training runs went as far. Lines, and values,
// tend to go wrong together, so each further one counts for less. The third part is the firmest
// balance between exits that the run breaks: see balances.h. The fourth is the clearest shift that
// it takes part in: see shifts.h.
#include "triage/survey.h"

#include "base/text.h"
#include "spec/file/spec_file.h"
#include "triage/balances.h"
#include "triage/shifts.h"

#include <ranges>

#include <fmt/format.h>

namespace tacit::triage {

using namespace analysis;
using namespace base;
using namespace checker;
using namespace spec;
using namespace trace;

namespace {

constexpr double enforced_weight = 2;
/// Every run has some odd value, and few break a line.
constexpr double value_weight = 0.5;
/// A balance depends far less on the input than a value does.
constexpr double balance_weight = 4;
/// A shift counts as much at first, and then ever less, so that a crash still comes before it.
constexpr double shift_weight = 4;
constexpr double ample_shift = 5;
constexpr size_t max_reasons = 3;

using Reasons = std::vector<std::pair<double, std::string>>;
using Entry = std::pair<Place, Spreads>;
using Extents = std::map<std::pair<const Entry*, const Spreads::value_type*>, Extent>;

double total_of(Reasons& reasons) {
  std::ranges::sort(reasons, std::greater());
  double total = 0;
  for (size_t i = 0; i < reasons.size(); ++i) {
    total += reasons[i].first / static_cast<double>((i + 1) * (i + 1));
  }
  return total;
}

/// What is unusual in a run, apart from the lines that it breaks.
struct Oddities {
  Reasons values;
  Reasons balances;
  Reasons shifts;
};

struct Gathered {
  std::mutex mutex;
  std::map<std::pair<size_t, size_t>, Oddities> oddities; ///< by the run's position
  std::map<const Spread*, Extent> extents;
  Shifts shifts;
};

class ValueReader : public RunConsumer {
public:
  ValueReader(const Profile& profile, const Balances& balances, Gathered& gathered)
      : profile_(profile), balances_(balances), gathered_(gathered) {}

  void add(const PointPtr& point, const Block& block) override {
    exits_.add(point, block);
    facts_.add(point, block);
    const Entry* entry = profile_.find(*point);
    const std::scoped_lock lock(mutex_);
    for (const Measure& measure : measures_of(*point)) {
      if (entry == nullptr) {
        unknown_.insert(place_of(*point).describe());
      } else if (const auto spread = entry->second.find(measure.name);
                 spread != entry->second.end()) {
        Extent& extent = extents_[{entry, &*spread}];
        std::ranges::for_each(numbers_of(measure.expr, block),
                              [&](double value) { extent.add(value); });
      }
    }
  }

  void finish(const Run& run) override {
    constexpr double least_told = 2;
    constexpr double of_a_new_place = 5;
    Reasons reasons;
    for (const std::string& place : unknown_) {
      reasons.emplace_back(value_weight * of_a_new_place,
                           "no training run had a sample " + printable(place));
    }
    Reasons balances;
    if (const auto broken = balances_.firmest_broken(exits_.finish(run))) {
      balances.emplace_back(balance_weight * broken->first, broken->second);
    }
    gathered_.shifts.add(facts_, run);
    // A value that is passed from call to call has the same range in each, and is one oddity.
    std::map<std::array<double, 3>, Reasons::value_type> by_numbers;
    const std::scoped_lock lock(gathered_.mutex);
    for (const auto& [key, extent] : extents_) {
      const auto& [name, spread] = *key.second;
      Extent& all = gathered_.extents[&spread];
      std::ranges::for_each(extent.values, [&](double value) { all.add(value); });
      all.add(extent.least);
      all.add(extent.greatest);
      if (const auto [nats, value] = spread.surprise_at(extent);
          !extent.is_empty() && nats >= least_told) {
        const Reasons::value_type reason(value_weight * nats,
                                         fmt::format("{}: {} is {}, where {} had {} to {}",
                                                     printable(key.first->first.describe()), name,
                                                     value, count_of(spread.runs, "training run"),
                                                     spread.least.front(), spread.greatest.back()));
        auto& kept = by_numbers[{value, spread.least.front(), spread.greatest.back()}];
        kept = std::max(kept, reason);
      }
    }
    std::ranges::copy(by_numbers | std::views::values, std::back_inserter(reasons));
    gathered_.oddities[run.position] = {std::move(reasons), std::move(balances)};
  }

private:
  const Profile& profile_;
  const Balances& balances_;
  Gathered& gathered_;
  ExitCounter exits_;
  RunFacts facts_;
  std::mutex mutex_;
  Extents extents_;
  std::set<std::string> unknown_;
};

RankedRun rank(const Spec& spec, const RunReport& report, Oddities odd) {
  constexpr double of_a_crash = 100;
  Reasons lines;
  for (const Violation& violation : report.violations) {
    const Invariant& line = spec.invariants[violation.line];
    const double nats = std::log1p(static_cast<double>(line.written ? spec.runs : line.runs));
    // A bound that inputs happened to have is counted among the values.
    lines.emplace_back(line.enforced                               ? enforced_weight * nats
                       : line.justification == Justification::thin ? nats
                                                                   : 0,
                       fmt::format("violated {} ({})", describe_claim(line, violation.place),
                                   print_values(violation.values)));
  }
  if (report.run.crashed()) {
    lines.emplace_back(of_a_crash, "crashed with " + signal_name(report.run.code));
  }
  RankedRun ranked{report.run, total_of(lines)};
  for (Reasons* part : {&odd.values, &odd.balances, &odd.shifts}) {
    ranked.surprise += total_of(*part);
    lines.insert(lines.end(), part->begin(), part->end());
  }
  std::ranges::sort(lines, std::greater());
  for (size_t i = 0; i < std::min(lines.size(), max_reasons) && lines[i].first > 0; ++i) {
    ranked.reasons.push_back(lines[i].second);
  }
  return ranked;
}

Adequacy adequacy_of(const Place& place, const std::string& name, const Spread& spread,
                     const Extent& seen) {
  Adequacy result{place.describe(), name, spread.least.front(), spread.greatest.back()};
  const double overlap =
      std::min(seen.greatest, result.greatest) - std::max(seen.least, result.least);
  const auto values = std::ranges::count_if(spread.values, [&](const auto& each) {
    return std::ranges::count(seen.values, each.first) > 0;
  });
  result.covered = !spread.values.empty() && seen.values.size() <= Extent::max_values
                       ? static_cast<double>(values) / static_cast<double>(spread.values.size())
                   : overlap < 0                     ? 0
                   : result.least == result.greatest ? 1
                                                     : overlap / (result.greatest - result.least);
  result.boundaries =
      std::min((seen.least <= result.least ? 1 : 0) + (seen.greatest >= result.greatest ? 1 : 0),
               result.all_boundaries());
  return result;
}

} // namespace

Survey survey(const Spec& spec, const Profile& profile, const Sources& traces) {
  Checker checker(spec, /*strict=*/true);
  const Balances balances(profile.exits);
  Gathered gathered;
  traces.read_all(to_both(checker.consumer(), [&] {
    return std::make_unique<ValueReader>(profile, balances, gathered);
  }));
  for (const auto& [position, shift] : gathered.shifts.clearest(profile.facts)) {
    gathered.oddities[position].shifts.emplace_back(
        shift_weight * ample_shift * std::log1p(shift.first / ample_shift), shift.second);
  }
  Survey result;
  for (const RunReport& run : checker.report().runs) {
    result.runs.push_back(rank(spec, run, std::move(gathered.oddities[run.run.position])));
  }
  std::ranges::stable_sort(result.runs, std::greater(), &RankedRun::surprise);
  for (const auto& [owner, entry] : profile.places) {
    for (const auto& [name, spread] : entry.second) {
      result.variables.push_back(adequacy_of(entry.first, name, spread, gathered.extents[&spread]));
    }
  }
  std::ranges::stable_sort(result.variables, {}, &Adequacy::covered);
  return result;
}

} // namespace tacit::triage
