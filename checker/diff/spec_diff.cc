#include "checker/diff/spec_diff.h"

#include "base/parallel.h"
#include "base/text.h"
#include "checker/diff/claims.h"
#include "spec/expr/printer.h"
#include "spec/logic/prover.h"
#include "spec/match/renaming.h"
#include "spec/match/stand_in.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace tacit::checker {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

/// Gives a function that was renamed in its parameters, or moved, the place that it has now.
Spec aligned(Spec before, const Spec& after) {
  std::set<std::pair<std::string, std::string>> old_functions;
  for (const Invariant& invariant : before.invariants) {
    old_functions.emplace(invariant.place.owner, invariant.place.file);
  }
  std::set<std::pair<std::string, std::string>> added;
  for (const Invariant& invariant : after.invariants) {
    added.emplace(invariant.place.owner, invariant.place.file);
  }
  std::set<std::pair<std::string, std::string>> removed = old_functions;
  std::erase_if(removed, [&](const auto& each) { return added.contains(each); });
  std::erase_if(added, [&](const auto& each) { return old_functions.contains(each); });
  for (Invariant& invariant : before.invariants) {
    for (const auto& [owner, file] : removed.contains({invariant.place.owner, invariant.place.file})
                                         ? added
                                         : decltype(added)()) {
      if (const std::optional<Renaming> renaming = renaming_between(invariant.place.owner, owner)) {
        invariant.place.owner = owner;
        invariant.place.file = file;
        invariant.expr = change_variables(invariant.expr, [&](Node& variable) {
          variable.path = renamed(variable.path, *renaming);
        });
        break;
      }
    }
  }
  return before;
}

std::vector<std::string> texts_at(const Spec& spec, const Place& place) {
  std::vector<std::string> texts;
  for (const Invariant& invariant : spec.invariants) {
    if (invariant.place == place) {
      texts.push_back(print(invariant.expr));
    }
  }
  return texts;
}

class PlaceDiff {
public:
  PlaceDiff(const Spec& before, const Spec& after, const Place& place) {
    std::vector<Expr> lines = lines_around(before, place);
    std::ranges::copy(lines_around(after, place), std::back_inserter(lines));
    const Point point = stand_in_point(place, lines);
    old_ = claims_at(before, place, point);
    new_ = claims_at(after, place, point);
  }

  std::vector<Change> changes(const Place& place) {
    std::vector<Change> all;
    const std::vector<Expr> gained = not_implied(new_, old_);
    for (const Expr& lost : not_implied(old_, new_)) {
      const Expr weaker = consequence(lost, new_, old_);
      all.push_back({place, weaker == nullptr ? "lost" : "weakened", print(lost),
                     weaker == nullptr ? "" : print(weaker)});
    }
    for (const Expr& each : gained) {
      const Expr weaker = consequence(each, old_, new_);
      all.push_back({place, weaker == nullptr ? "gained" : "strengthened",
                     weaker == nullptr ? "" : print(weaker), print(each)});
    }
    return all;
  }

private:
  static bool has(const Claims& claims, const Expr& wanted) {
    return std::ranges::any_of(claims.exprs, std::bind_front(are_same, wanted));
  }

  std::vector<Expr> not_implied(const Claims& claims, const Claims& by) {
    std::vector<Expr> rest;
    for (const Expr& claim : std::span(claims.exprs).first(claims.own)) {
      if (!has(by, claim) && !prover_.implies(by.exprs, claim)) {
        rest.push_back(claim);
      }
    }
    return rest;
  }

  /// A claim about the same variables that is only `among` these, and follows from `strong` alone.
  Expr consequence(const Expr& strong, const Claims& among, const Claims& others) {
    for (const Expr& claim : std::span(among.exprs).first(among.own)) {
      if (columns_of(claim) == columns_of(strong) && !has(others, claim) &&
          prover_.implies({&strong, 1}, claim)) {
        return claim;
      }
    }
    return nullptr;
  }

  Claims old_;
  Claims new_;
  Prover prover_;
};

} // namespace

std::vector<Change> changes_between(const Spec& before, const Spec& after) {
  const Spec old = aligned(before, after);
  std::set<Place> all;
  for (const Spec* spec : {&old, &after}) {
    for (const Invariant& invariant : spec->invariants) {
      all.insert(invariant.place);
    }
  }
  const std::vector<Place> places(all.begin(), all.end());
  std::vector<std::vector<Change>> found(places.size());
  parallel_for(places.size(), [&](size_t i) {
    if (texts_at(old, places[i]) != texts_at(after, places[i])) {
      found[i] = PlaceDiff(old, after, places[i]).changes(places[i]);
    }
  });
  std::vector<Change> changes;
  for (const std::vector<Change>& some : found) {
    changes.insert(changes.end(), some.begin(), some.end());
  }
  return changes;
}

std::string print_changes(std::span<const Change> changes) {
  std::string text;
  const Place* last = nullptr;
  for (const auto& [place, kind, before, after] : changes) {
    text += last != nullptr && *last == place ? "" : printable(place.describe()) + ":\n";
    text += fmt::format("  {:<14}{}\n", kind, before.empty() ? after : before);
    text += before.empty() || after.empty() ? "" : fmt::format("            to  {}\n", after);
    last = &place;
  }
  return text;
}

std::string fenced(std::string_view text, std::string_view language) {
  std::string fence = "```";
  while (text.find(fence) != std::string_view::npos) {
    fence += '`';
  }
  return fmt::format("{}{}\n{}{}\n", fence, language, text, fence);
}

std::string print_changes_as_markdown(std::span<const Change> changes) {
  std::vector<std::string> counts;
  for (const std::string_view kind : {"lost", "weakened", "gained", "strengthened"}) {
    counts.push_back(fmt::format("{} {}", std::ranges::count(changes, kind, &Change::kind), kind));
  }
  std::string lines;
  const Place* last = nullptr;
  for (const auto& [place, kind, before, after] : changes) {
    lines += last != nullptr && *last == place
                 ? ""
                 : fmt::format("@@ {} @@\n", printable(place.describe()));
    lines += before.empty() ? "" : fmt::format("- {}\n", before);
    lines += after.empty() ? ""
                           : fmt::format("+ {}{}\n", after,
                                         before.empty() ? "" : fmt::format("    ({})", kind));
    last = &place;
  }
  return fmt::format("**Invariants:** {}.\n\n{}", join(counts, ", "), fenced(lines, "diff"));
}

} // namespace tacit::checker
