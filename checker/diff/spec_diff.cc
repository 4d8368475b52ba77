#include "checker/diff/spec_diff.h"

#include "base/parallel.h"
#include "base/text.h"
#include "checker/diff/claims.h"
#include "spec/expr/printer.h"
#include "spec/file/laws.h"
#include "spec/logic/prover.h"
#include "spec/match/renaming.h"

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
    if (!removed.contains({invariant.place.owner, invariant.place.file})) {
      continue;
    }
    const std::string name = std::string(function_name(invariant.place.owner));
    for (auto each = added.lower_bound({name, ""});
         each != added.end() && each->first.starts_with(name); ++each) {
      const auto& [owner, file] = *each;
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

/// The same line, with the values that its named constants have now. A macro that was renumbered
/// has changed no claim.
Expr with_constants(const Expr& expr, const Spec& now) {
  Node node = *expr;
  const auto named = now.constants.find(node.spelling);
  node.integer =
      node.op == Op::integer && named != now.constants.end() ? named->second : node.integer;
  for (Expr& operand : node.operands) {
    operand = with_constants(operand, now);
  }
  return make(std::move(node));
}

struct Side {
  explicit Side(const Spec& spec)
      : stated(spec), enforced(spec, Lines::Which::enforced),
        with_rejected(spec, Lines::Which::with_rejected) {}

  [[nodiscard]] std::vector<std::pair<std::string, bool>> texts_at(const Place& place) const {
    std::vector<std::pair<std::string, bool>> texts;
    for (const Invariant* line : stated.at(place)) {
      texts.emplace_back(print(line->expr), line->enforced);
    }
    return texts;
  }

  Lines stated;
  Lines enforced;
  Lines with_rejected;
};

/// A longer list is a weaker claim.
void compare_modifies(const Side& before, const Side& after, const Place& place,
                      std::vector<Change>& changes) {
  const auto line_in = [&](const Lines& lines) -> const Invariant* {
    const auto all = lines.at(place);
    const auto found =
        std::ranges::find(all, Op::modifies, [](const Invariant* line) { return line->expr->op; });
    return found == all.end() ? nullptr : *found;
  };
  const auto allows = [](const Invariant* wide, const Invariant* narrow) {
    return std::ranges::all_of(narrow->expr->operands, [&](const Expr& each) {
      return std::ranges::any_of(
          wide->expr->operands, [&](const Expr& outer) { return covers(outer->path, each->path); });
    });
  };
  const Invariant* old = line_in(before.stated);
  const Invariant* now = line_in(after.stated);
  if (old != nullptr && now == nullptr) {
    changes.push_back({place, line_in(after.with_rejected) == nullptr ? "lost" : "rejected",
                       print(old->expr), ""});
  } else if (old == nullptr && now != nullptr) {
    changes.push_back({place, "gained", "", print(now->expr)});
  } else if (old != nullptr && (!allows(old, now) || !allows(now, old))) {
    changes.push_back({place, allows(old, now) ? "strengthened" : "weakened", print(old->expr),
                       print(now->expr)});
  } else if (old != nullptr && old->enforced != now->enforced) {
    changes.push_back(old->enforced ? Change{place, "only observed", print(old->expr), ""}
                                    : Change{place, "enforced", "", print(now->expr)});
  }
}

/// Laws are the same only if they read alike.
std::vector<Change> changes_of_laws(const Side& before, const Side& after, const Place& place) {
  const auto find = [&](const Lines& lines, const Invariant* wanted) -> const Invariant* {
    const auto all = lines.at(place);
    const auto found = std::ranges::find_if(
        all, [&](const Invariant* line) { return are_same(line->expr, wanted->expr); });
    return found == all.end() ? nullptr : *found;
  };
  std::vector<Change> changes;
  for (const Invariant* old : before.stated.at(place)) {
    const std::string text = print(old->expr);
    if (const Invariant* now = find(after.stated, old); now == nullptr) {
      changes.push_back(
          {place, find(after.with_rejected, old) == nullptr ? "lost" : "rejected", text, ""});
    } else if (old->enforced != now->enforced) {
      changes.push_back(old->enforced ? Change{place, "only observed", text, ""}
                                      : Change{place, "enforced", "", text});
    }
  }
  for (const Invariant* now : after.stated.at(place)) {
    if (find(before.stated, now) == nullptr) {
      changes.push_back({place, "gained", "", print(now->expr)});
    }
  }
  return changes;
}

class PlaceDiff {
public:
  PlaceDiff(const Side& before, const Side& after, const Place& place) : place_(place) {
    std::vector<Expr> own = lines_around(before.stated, place);
    std::ranges::copy(lines_around(after.with_rejected, place), std::back_inserter(own));
    const Point point = stand_in_with(std::array{&before.stated, &after.with_rejected}, place, own);
    old_ = claims_at(before.stated, place, point);
    new_ = claims_at(after.stated, place, point);
    old_enforced_ = claims_at(before.enforced, place, point);
    new_enforced_ = claims_at(after.enforced, place, point);
    with_rejected_ = claims_at(after.with_rejected, place, point);
  }

  std::vector<Change> changes() {
    std::vector<Change> all;
    for (const Expr& lost : not_implied(old_, new_)) {
      if (with_rejected_.exprs.size() > new_.exprs.size() && implies(with_rejected_, lost)) {
        all.push_back({place_, "rejected", print(lost), ""});
      } else if (const Expr weaker = consequence(lost, new_, old_)) {
        all.push_back({place_, "weakened", print(lost), print(weaker)});
      } else {
        all.push_back({place_, "lost", print(lost), ""});
      }
    }
    for (const Expr& each : not_implied(old_enforced_, new_enforced_)) {
      if (implies(new_, each)) {
        all.push_back({place_, "only observed", print(each), ""});
      }
    }
    for (const Expr& each : not_implied(new_, old_)) {
      const Expr weaker = consequence(each, old_, new_);
      all.push_back({place_, weaker == nullptr ? "gained" : "strengthened",
                     weaker == nullptr ? "" : print(weaker), print(each)});
    }
    for (const Expr& each : not_implied(new_enforced_, old_enforced_)) {
      if (implies(old_, each)) {
        all.push_back({place_, "enforced", "", print(each)});
      }
    }
    return all;
  }

private:
  static bool has(const Claims& claims, const Expr& wanted) {
    return std::ranges::any_of(claims.exprs, std::bind_front(are_same, wanted));
  }

  bool implies(const Claims& claims, const Expr& goal) {
    return has(claims, goal) || prover_.implies(claims.exprs, goal);
  }

  std::vector<Expr> not_implied(const Claims& claims, const Claims& by) {
    std::vector<Expr> rest;
    for (const Expr& claim : std::span(claims.exprs).first(claims.own)) {
      if (!implies(by, claim)) {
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

  Place place_;
  Claims old_;
  Claims new_;
  Claims old_enforced_;
  Claims new_enforced_;
  Claims with_rejected_; ///< the new ones, as they would be if none had been rejected
  Prover prover_;
};

} // namespace

std::vector<Change> changes_between(const Spec& before, const Spec& after) {
  Spec old = aligned(before, after);
  for (Invariant& line : old.invariants) {
    line.expr = old.constants.empty() ? line.expr : with_constants(line.expr, after);
  }
  std::set<Place> all;
  for (const Spec* spec : {&after, &std::as_const(old)}) {
    for (const Invariant& invariant : spec->invariants) {
      all.insert(invariant.place);
    }
  }
  const std::vector<Place> places(all.begin(), all.end());
  std::vector<std::vector<Change>> found(places.size());
  const Side old_side(old);
  const Side new_side(after);
  parallel_for(places.size(), [&](size_t i) {
    if (is_law(places[i])) {
      found[i] = changes_of_laws(old_side, new_side, places[i]);
    } else if (old_side.texts_at(places[i]) != new_side.texts_at(places[i])) {
      found[i] = PlaceDiff(old_side, new_side, places[i]).changes();
      compare_modifies(old_side, new_side, places[i], found[i]);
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
  for (const std::string_view kind : {"rejected", "only observed", "enforced"}) {
    if (const auto count = std::ranges::count(changes, kind, &Change::kind); count > 0) {
      counts.push_back(fmt::format("{} {}", count, kind));
    }
  }
  std::string lines;
  const Place* last = nullptr;
  for (const auto& [place, kind, before, after] : changes) {
    lines += last != nullptr && *last == place
                 ? ""
                 : fmt::format("@@ {} @@\n", printable(place.describe()));
    const std::string remark = is_one_of(kind, "lost gained") ? "" : fmt::format("    ({})", kind);
    lines += before.empty() ? "" : fmt::format("- {}{}\n", before, after.empty() ? remark : "");
    lines += after.empty() ? "" : fmt::format("+ {}{}\n", after, remark);
    last = &place;
  }
  return fmt::format("**Invariants:** {}.\n\n{}", join(counts, ", "), fenced(lines, "diff"));
}

} // namespace tacit::checker
