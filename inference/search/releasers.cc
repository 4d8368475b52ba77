#include "inference/search/releasers.h"

#include "inference/evidence/samples.h"

#include <algorithm>

namespace tacit::inference {

using namespace trace;

namespace {

/// A pointer that is a field of an object, and that a function may change.
struct WrittenField {
  std::string type;
  Path in_type;
  Path in_function;
};

std::vector<WrittenField> written_pointers(const Point& exit) {
  std::vector<WrittenField> fields;
  for (const ObjectView& view : exit.objects) {
    for (size_t i = 0; i < view.columns.size() && !view.always_due && !view.prefix.empty(); ++i) {
      const Variable& variable = exit.variables[view.columns[i]];
      const Variable& field = view.type->variables[i];
      if (variable.origin == Origin::parameter && variable.kind == Kind::pointer &&
          !variable.is_sequence() && (variable.touches & written) != 0 && field.parent.empty()) {
        fields.push_back({view.type->owner, field.path, variable.path});
      }
    }
  }
  return fields;
}

struct PointerChanges {
  bool is_cleared = false;
  bool is_set = false;
  bool is_set_to_new_memory = false; ///< which no pointer that the call began with led to
};

PointerChanges changes_of(const Path& path, const Samples& samples) {
  const Point& exit = *samples.point;
  const std::vector<Column>& columns = samples.block.columns;
  const std::optional<size_t> after = exit.find(path);
  const std::optional<size_t> before = exit.find(path, /*original=*/true);
  PointerChanges changes;
  for (size_t row = 0; after && before && row < samples.block.rows(); ++row) {
    const int64_t value = columns[*after].values[row];
    if (columns[*after].presence[row] != Presence::present ||
        value == columns[*before].values[row]) {
      continue;
    }
    const bool was_given = std::ranges::any_of(exit.variables, [&](const Variable& each) {
      return each.kind == Kind::pointer && !each.is_sequence() &&
             (each.original || each.by_value) &&
             columns[static_cast<size_t>(&each - exit.variables.data())].values[row] == value;
    });
    changes.is_cleared = changes.is_cleared || value == 0;
    changes.is_set = changes.is_set || value != 0;
    changes.is_set_to_new_memory = changes.is_set_to_new_memory || (value != 0 && !was_given);
  }
  return changes;
}

} // namespace

void find_releasers(const Evidence& evidence, ProgramFacts& program_facts) {
  const Runs runs = evidence.runs();
  const auto places = evidence.places();
  // Unpacking rows takes time, so only those of a function with a wanted field are read.
  const auto for_each_field = [&](const auto& is_wanted, const auto& visit) {
    for (const auto& [place, variants] : places) {
      const std::string name(function_name(place.owner));
      std::optional<Samples> samples;
      for (const WrittenField& field : place.kind == PointKind::exit
                                           ? written_pointers(**variants[0]->points.begin())
                                           : std::vector<WrittenField>()) {
        if (is_wanted(name, field)) {
          const Samples& all = samples ? *samples : samples.emplace(gather(variants, runs));
          visit(name, field, changes_of(field.in_function, all));
        }
      }
    }
  };
  std::map<std::pair<std::string, Path>, std::set<std::string>> clearers;
  for_each_field(
      [&](const std::string& name, const WrittenField& field) {
        return program_facts.types[field.type].transitions.contains(name);
      },
      [&](const std::string& name, const WrittenField& field, const PointerChanges& changes) {
        if (changes.is_cleared && !changes.is_set) {
          clearers[{field.type, field.in_type}].insert(name);
        }
      });
  for_each_field(
      [&](const std::string& /*name*/, const WrittenField& field) {
        return clearers.contains({field.type, field.in_type});
      },
      [&](const std::string& name, const WrittenField& field, const PointerChanges& changes) {
        for (const std::string& clearer : clearers.at({field.type, field.in_type})) {
          if (changes.is_set_to_new_memory) {
            program_facts.types[field.type].releasers[clearer].insert(name);
          }
        }
      });
}

} // namespace tacit::inference
