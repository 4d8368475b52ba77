#include "inference/select/kept_lines.h"

#include "spec/expr/printer.h"

namespace tacit::inference {

using namespace spec;

KeptLines::KeptLines(const Spec& old) : old_(old) {
  for (const std::vector<Invariant>* list : {&old.invariants, &old.rejected}) {
    for (const Invariant& line : *list) {
      for (const Expr& claim : line.is_kept() || list == &old.rejected ? simple_claims(line.expr)
                                                                       : std::vector<Expr>()) {
        claims_[{line.place, print(claim)}];
      }
    }
  }
}

void KeptLines::remove_from(std::vector<Finding>& findings, const Place& place) {
  const auto is_kept = [&](const Finding& finding) {
    return std::ranges::all_of(simple_claims(finding.expr), [&](const Expr& claim) {
      const auto found = claims_.find({place, print(claim)});
      if (found != claims_.end()) {
        found->second = finding;
      }
      return found != claims_.end();
    });
  };
  if (!claims_.empty()) {
    std::erase_if(findings, is_kept);
  }
}

Invariant KeptLines::refreshed(Invariant line) const {
  if (line.is_demoted()) {
    return line;
  }
  std::vector<const Finding*> findings;
  for (const Expr& claim : simple_claims(line.expr)) {
    const std::optional<Finding>& finding = claims_.at({line.place, print(claim)});
    if (!finding || line.written) {
      // A line that is kept only for its note stays enforced only while inference still finds it.
      line.enforced = line.enforced && (line.accepted || line.written);
      line.justification = line.justification == Justification::supported && !line.written
                               ? Justification::thin
                               : line.justification;
      return line;
    }
    findings.push_back(&*finding);
  }

  const Finding& weakest = *std::ranges::min(findings, {}, [](const Finding* each) {
    return std::pair(each->enforced, each->support.runs);
  });
  line.enforced = line.accepted || weakest.enforced;
  line.runs = weakest.support.runs;
  line.samples = std::ranges::min(findings, {}, [](const Finding* each) {
                   return each->support.samples;
                 })->support.samples;
  line.justification = weakest.justification();
  line.is_detail = std::ranges::all_of(findings, &Finding::is_detail);
  line.asserted = std::ranges::all_of(findings, &Finding::asserted);
  line.is_guarded = std::ranges::all_of(findings, &Finding::is_guarded);
  line.has_gaps = std::ranges::any_of(findings, &Finding::has_gaps);
  return line;
}

void KeptLines::add_to(Spec& spec) const {
  std::vector<Invariant> kept;
  std::set<std::string> ids;
  for (const Invariant& line : old_.invariants) {
    if (line.is_kept()) {
      kept.push_back(refreshed(line));
      ids.insert(line.id());
    }
  }
  for (const Invariant& line : old_.rejected) {
    spec.rejected.push_back(refreshed(line));
    spec.rejected.back().enforced = false;
    ids.insert(line.id());
  }
  std::erase_if(spec.invariants,
                [&](const Invariant& each) { return !ids.empty() && ids.contains(each.id()); });
  // A kept line takes the position of its id in the old spec, as far as that still has a meaning.
  std::map<std::string, size_t> positions;
  for (size_t i = 0; i < old_.invariants.size() && !kept.empty(); ++i) {
    positions.emplace(old_.invariants[i].id(), i);
  }
  std::vector<std::pair<size_t, Invariant>> ordered;
  for (Invariant& line : spec.invariants) {
    const auto known = kept.empty() ? positions.end() : positions.find(line.id());
    const size_t previous =
        !ordered.empty() && ordered.back().second.place == line.place ? ordered.back().first : 0;
    ordered.emplace_back(known != positions.end() ? std::max(known->second, previous) : previous,
                         std::move(line));
  }
  for (Invariant& line : kept) {
    ordered.emplace_back(positions.at(line.id()), std::move(line));
  }
  std::ranges::stable_sort(ordered, {}, [](const auto& each) { return each.first; });
  spec.invariants.clear();
  for (auto& [position, line] : ordered) {
    spec.invariants.push_back(std::move(line));
  }
  // An unsteady variable shows again only if a test is recorded twice, and a person may have typed
  // it, so it is kept.
  std::set<Place> sections;
  for (const Invariant& line : spec.invariants) {
    sections.insert(heading_of(line.place));
  }
  for (const Unsteady& variable : old_.unsteady) {
    if (sections.contains(heading_of(variable.place)) &&
        std::ranges::count(spec.unsteady, variable) == 0) {
      spec.unsteady.push_back(variable);
    }
  }
  spec.comment = old_.comment;
  spec.constants.insert(old_.constants.begin(), old_.constants.end());
  sort_invariants(spec);
}

} // namespace tacit::inference
