#include "compare/engine/correspondence.h"

#include "base/text.h"
#include "spec/match/renaming.h"

#include <algorithm>

namespace tacit::compare {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

bool is_comparable(const Variable& variable, const Point& point) {
  // Constants are part of the code, and a program's arguments say which run it is.
  return !variable.hidden && !variable.original &&
         (point.kind == PointKind::entry || !variable.by_value) &&
         !(variable.origin == Origin::global && variable.read_only && variable.parent.empty()) &&
         !(variable.origin == Origin::parameter && function_name(point.owner) == "main");
}

/// The points of one kind of one function, in both versions.
class PointGroup {
public:
  explicit PointGroup(std::string_view old_signature) : old_signature_(old_signature) {}

  void add(const Point& point, Side side, const Renaming& to_old) {
    Member& member = members_.emplace_back(Member{&point, side});
    for (size_t index = 0; index < point.variables.size(); ++index) {
      if (const Variable& variable = point.variables[index]; is_comparable(variable, point)) {
        const VariableKey key = key_of(old_signature_, renamed(variable.path, to_old));
        Tally& tally = tallies_.try_emplace(key, Tally{&variable}).first->second;
        tally.points +=
            variable.kind == tally.first->kind && variable.shape == tally.first->shape ? 1 : 0;
        // A change may take a variable out of the footprint, or bring it in.
        tally.is_touched = tally.is_touched || !variable.is_spare;
        tally.is_private = tally.is_private || variable.is_private;
        member.columns.emplace_back(index, key);
      }
    }
  }

  template <typename Table>
  void write(uint32_t function, Table& compared_columns) const {
    for (const Member& member : members_) {
      ComparedColumns& compared = compared_columns[{member.point->identity, member.side}];
      compared.function = function;
      for (const auto& [index, key] : member.columns) {
        if (const Tally& tally = tallies_.at(key);
            tally.points == members_.size() && tally.is_touched) {
          compared.columns.push_back({index, key, !tally.is_private});
        }
      }
    }
  }

private:
  struct Member {
    const Point* point;
    Side side;
    std::vector<std::pair<size_t, VariableKey>> columns;
  };
  struct Tally {
    const Variable* first;
    size_t points = 0;
    bool is_touched = false;
    bool is_private = false;
  };

  std::string_view old_signature_;
  std::vector<Member> members_;
  std::map<VariableKey, Tally> tallies_;
};

using Functions = std::map<std::string, SurveyedFunction>;

/// The same signature, or one whose parameters had other names.
Functions::const_iterator find_old(const std::string& signature, const Functions& before,
                                   const Functions& after) {
  if (const auto same = before.find(signature); same != before.end()) {
    return same;
  }
  const std::string start = std::string(function_name(signature)) + "(";
  for (auto old = before.lower_bound(start); old != before.end() && old->first.starts_with(start);
       ++old) {
    if (!after.contains(old->first) && renaming_between(signature, old->first)) {
      return old;
    }
  }
  return before.end();
}

} // namespace

VariableKey key_of(std::string_view old_signature, const Path& old_path) {
  return hash_text(old_path.text(), hash_text(old_signature));
}

Correspondence::Correspondence(const Survey& before, const Survey& after) {
  for (const auto& [signature, now] : after.functions()) {
    const auto old = find_old(signature, before.functions(), after.functions());
    if (old == before.functions().end()) {
      continue;
    }
    const SurveyedFunction& then = *(predecessors_[signature] = &old->second);
    if (then.points.empty() && now.points.empty()) {
      continue;
    }
    const Renaming to_old = renaming_between(signature, old->first).value_or(Renaming());
    for (const PointKind kind : {PointKind::entry, PointKind::exit, PointKind::thrown}) {
      PointGroup group(old->first);
      for (const auto& [function, side] : {std::pair(&then, Side::before), {&now, Side::after}}) {
        for (const auto& [identity, point] : function->points) {
          if (point->kind == kind) {
            group.add(*point, side, side == Side::after ? to_old : Renaming());
          }
        }
      }
      group.write(static_cast<uint32_t>(functions_.size()), compared_columns_);
    }
    functions_.push_back({signature, &now,
                          then.codes.empty() || now.codes.empty()
                              ? std::nullopt
                              : std::optional(then.codes != now.codes)});
  }
}

const ComparedColumns* Correspondence::columns_of(const Point& point, Side side) const {
  const auto found = compared_columns_.find({point.identity, side});
  return found == compared_columns_.end() ? nullptr : &found->second;
}

const SurveyedFunction* Correspondence::predecessor_of(const std::string& signature) const {
  const auto found = predecessors_.find(signature);
  return found == predecessors_.end() ? nullptr : found->second;
}

} // namespace tacit::compare
