// One more test reassigns all the folds, and moves the threshold and every count a little. Among
// lines of about equal merit, that would swap many for no reason. So a line that still holds keeps
// its text, its status and its counts. A new line gets in if it replaces one that broke, or is
// clearly good. A place is learned afresh if its evidence changed greatly, or most of its lines
// broke.
#include "inference/select/stability.h"

#include "spec/expr/printer.h"

#include <algorithm>

namespace tacit::inference {

using namespace spec;
using namespace trace;

namespace {

using Lines = std::vector<Invariant>;

bool differ_by(double factor, uint64_t a, uint64_t b) {
  return static_cast<double>(std::max(a, b)) > factor * static_cast<double>(std::min(a, b));
}

struct OldLines {
  Lines holding;
  size_t broken = 0;
  bool has_other_evidence = false;
};

std::map<Place, OldLines> group_old_lines(const Spec& old, const Points& points) {
  constexpr double great_change = 2;
  constexpr uint64_t few_runs = 4;
  std::map<size_t, OldLine> outcomes;
  for (const auto& [place, point] : points) {
    for (const OldLine& line : point.old_lines) {
      OldLine& merged = outcomes.try_emplace(line.index, line).first->second;
      merged.holds = merged.holds && line.holds;
      merged.support.runs = std::max(merged.support.runs, line.support.runs);
    }
  }
  std::map<Place, OldLines> places;
  for (size_t index = 0; index < old.invariants.size(); ++index) {
    const Invariant& line = old.invariants[index];
    OldLines& before = places[line.place];
    const auto outcome = outcomes.find(index);
    if (outcome == outcomes.end() || !outcome->second.holds) {
      ++before.broken;
      continue;
    }
    before.holding.push_back(line);
    // A joined line has the count of its rarest part.
    const bool is_joined = separate_claims(line.expr).size() > 1;
    const uint64_t runs = outcome->second.support.runs;
    before.has_other_evidence = before.has_other_evidence ||
                                (differ_by(great_change, line.runs + few_runs, runs + few_runs) &&
                                 (!is_joined || runs < line.runs));
  }
  return places;
}

Lines merged(const OldLines& before, const Lines& now, const std::set<std::string>& clear_cut) {
  std::set<std::string> claims;
  for (const Invariant& line : before.holding) {
    std::ranges::transform(simple_claims(line.expr), std::inserter(claims, claims.end()),
                           [](const Expr& each) { return print(each); });
  }
  Lines lines = before.holding;
  size_t room = before.broken;
  for (const Invariant& line : now) {
    const bool is_clear_cut = clear_cut.contains(line.id());
    const auto same = std::ranges::find(lines, line.id(), &Invariant::id);
    const bool is_already_stated = std::ranges::all_of(
        simple_claims(line.expr), [&](const Expr& each) { return claims.contains(print(each)); });
    if (same != lines.end() && !same->enforced && is_clear_cut) {
      *same = line;
    } else if (!is_already_stated && (is_clear_cut || room > 0)) {
      room -= room > 0 ? 1 : 0;
      lines.push_back(line);
    }
  }
  return lines;
}

} // namespace

Spec reusable_lines(const Spec& previous, const Spec& now, double budget) {
  constexpr double small_change = 1.25;
  constexpr double printed_precision = 1e-3;
  const bool is_alike =
      previous.version == now.version && previous.sampling == now.sampling &&
      previous.false_alarms &&
      std::abs(previous.false_alarms->budget - budget) < printed_precision * budget &&
      !differ_by(small_change, previous.runs, now.runs) &&
      std::ranges::count(previous.invariants, Justification::chance, &Invariant::justification) ==
          0;
  Spec old{.version = previous.version};
  std::ranges::copy_if(previous.invariants, std::back_inserter(old.invariants),
                       [&](const Invariant& line) { return is_alike && !line.is_kept(); });
  return old;
}

void keep_stable_lines(const Spec& old, const Points& points,
                       const std::set<std::string>& clear_cut, Spec& spec) {
  std::map<Place, OldLines> before = group_old_lines(old, points);
  std::set<Place> known_sections;
  std::map<Place, Lines> now;
  for (const auto& [place, lines] : before) {
    now[place];
    if (!lines.holding.empty()) {
      known_sections.insert(heading_of(place));
    }
  }
  for (const Invariant& line : std::exchange(spec.invariants, {})) {
    now[line.place].push_back(line);
  }
  for (const auto& [place, lines] : now) {
    const bool is_new = !known_sections.contains(heading_of(place)) ||
                        (is_inner(place.kind) && !before.contains(place));
    const OldLines& was = before[place];
    const bool is_relearned = is_new || was.has_other_evidence || was.broken > was.holding.size();
    std::ranges::copy(is_relearned ? lines : merged(was, lines, clear_cut),
                      std::back_inserter(spec.invariants));
  }
}

} // namespace tacit::inference
