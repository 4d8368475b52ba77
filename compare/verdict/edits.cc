#include "compare/verdict/edits.h"

#include "abi/observation_log.h"
#include "base/paths.h"

#include <charconv>
#include <ranges>
#include <utility>

namespace tacit::compare {

using trace::Entity;

namespace {

/// A build may compile a source in one more configuration, or one fewer.
bool are_alike(const std::set<uint64_t>& one, const std::set<uint64_t>& other) {
  return std::ranges::includes(one, other) || std::ranges::includes(other, one);
}

std::optional<int64_t> take_number(std::string_view& text) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || text[0] == '-') {
    return std::nullopt;
  }
  text.remove_prefix(static_cast<size_t>(end - text.begin()));
  return number;
}

} // namespace

Edits::Edits(const Build& before, const Build& after) : before_(before), after_(after) {
  std::set<std::string_view> new_names;
  for (const auto& [id, entity] : after.entities.entities) {
    new_names.insert(entity.name);
  }
  for (const auto& [id, entity] : before.entities.entities) {
    old_by_name_.emplace(entity.name, &entity);
    if (!new_names.contains(entity.name) && entity.kind == Entity::Kind::function) {
      removed_codes_.insert(entity.codes.begin(), entity.codes.end());
    }
  }
  for (const Build* build : {&before, &after}) {
    for (const auto& [id, entity] : build->entities.entities) {
      texts_.emplace(abi::name_of(entity.name), entity.name);
      if (entity.kind == Entity::Kind::function) {
        (build == &before ? old_functions_ : new_functions_).insert(abi::name_of(entity.name));
      }
    }
    for (const std::string& name : build->entities.names) {
      texts_.emplace(abi::name_of(name), name);
    }
    const Build& other = build == &before ? after : before;
    for (const auto& [file, digest] : build->files) {
      const auto found = other.files.find(file);
      if (found == other.files.end() || (build == &after && found->second != digest)) {
        files_.push_back(file);
      }
    }
  }
  for (const auto& [id, entity] : after.entities.entities) {
    if (const Degree degree = own_degree(entity); degree != Degree::none) {
      degrees_[id] = degree;
    }
    for (const abi::Name old_id :
         entity.implicit_value ? predecessors(entity) : std::vector<abi::Name>()) {
      if (const auto was = before.entities.entities.at(old_id).implicit_value) {
        renumbered_.emplace(std::pair(*was, *entity.implicit_value), abi::name_of(entity.name));
      }
    }
  }
  spread_to_users();
  find_moved_lines();
}

std::vector<abi::Name> Edits::predecessors(const Entity& entity) const {
  if (before_.entities.entities.contains(entity.id)) {
    return {entity.id};
  }
  // It may have moved, or have other parameters.
  std::vector<abi::Name> ids;
  const auto [begin, end] = old_by_name_.equal_range(entity.name);
  for (const auto& [name, old] : std::ranges::subrange(begin, end)) {
    if (old->kind == entity.kind && !after_.entities.entities.contains(old->id)) {
      ids.push_back(old->id);
    }
  }
  return ids;
}

bool Edits::has_edited(std::string_view name) const {
  return std::ranges::any_of(degrees_,
                             [&](const auto& each) { return entity(each.first)->name == name; });
}

bool Edits::is_new(const Entity& entity) const {
  return predecessors(entity).empty();
}

Edits::Degree Edits::own_degree(const Entity& entity) const {
  if (entity.role == abi::Role::test) {
    return Degree::none;
  }
  if (is_new(entity)) {
    // A function that no test reached before is new to the catalogue, so its file decides whether
    // it is an edit.
    const bool is_renamed = std::ranges::includes(removed_codes_, entity.codes);
    const bool is_in_edited_file =
        !after_.files.contains(entity.file) || std::ranges::count(files_, entity.file) > 0;
    const bool is_code = entity.kind == Entity::Kind::function;
    return is_renamed || !is_in_edited_file || !is_code ? Degree::none : Degree::code;
  }
  Degree least = Degree::code;
  for (const abi::Name id : predecessors(entity)) {
    const Entity& old = before_.entities.entities.at(id);
    if (are_alike(old.codes, entity.codes)) {
      least =
          std::min(least, are_alike(old.callees, entity.callees) ? Degree::none : Degree::callees);
    }
  }
  return least;
}

void Edits::spread_to_users() {
  const auto& entities = after_.entities.entities;
  for (const auto& [id, degree] : degrees_) {
    if (const Entity& entity = entities.at(id); entity.kind != Entity::Kind::function) {
      edited_data_.emplace(abi::name_of(entity.name), entity.name);
    }
  }
  // A table may refer to a table.
  for (size_t known = 0; std::exchange(known, edited_data_.size()) != edited_data_.size();) {
    for (const auto& [id, entity] : entities) {
      const std::vector<std::string> used = data_of(id);
      if (!used.empty() && entity.kind == Entity::Kind::function) {
        degrees_[id] = std::max(degrees_[id], Degree::data);
      } else if (!used.empty()) {
        edited_data_.emplace(abi::name_of(entity.name), used[0]);
      }
    }
  }
}

void Edits::find_moved_lines() {
  for (const auto& [file, lines] : after_.entities.line_numbers) {
    const auto old = before_.entities.line_numbers.find(file);
    if (old != before_.entities.line_numbers.end() && old->second != lines) {
      moved_lines_.emplace_back(&old->second, &lines);
    }
  }
}

Edits::Degree Edits::degree(abi::Name id) const {
  const auto found = degrees_.find(id);
  return found == degrees_.end() ? Degree::none : found->second;
}

std::vector<std::string> Edits::data_of(abi::Name id) const {
  std::set<std::string> names;
  for (const abi::Name used : entity(id)->uses) {
    if (const auto found = edited_data_.find(used); found != edited_data_.end()) {
      names.insert(found->second);
    }
  }
  return {names.begin(), names.end()};
}

const Entity* Edits::entity(abi::Name id) const {
  for (const Build* build : {&after_, &before_}) {
    if (const auto found = build->entities.entities.find(id);
        found != build->entities.entities.end()) {
      return &found->second;
    }
  }
  return nullptr;
}

std::string Edits::text_of(abi::Name name) const {
  const auto found = texts_.find(name);
  return found == texts_.end() ? "?" : std::string(found->second);
}

bool Edits::is_moved_line(int64_t was, int64_t now) const {
  return std::ranges::any_of(moved_lines_, [&](const auto& each) {
    const auto& [old, lines] = each;
    const auto old_place = old->find(static_cast<int>(was));
    const auto place = lines->find(static_cast<int>(now));
    if (old_place == old->end() || place == lines->end() || *old_place != was || *place != now) {
      return false;
    }
    // Its rank among them moves by no more than the number that were added or removed.
    const auto shift =
        std::distance(lines->begin(), place) - std::distance(old->begin(), old_place);
    const auto added = std::ssize(*lines) - std::ssize(*old);
    return std::min(added, 0L) <= shift && shift <= std::max(added, 0L);
  });
}

bool Edits::has_only_moved_lines(std::string_view was, std::string_view now) const {
  while (!moved_lines_.empty() && !was.empty() && !now.empty()) {
    const std::optional<int64_t> old_number = take_number(was);
    const std::optional<int64_t> number = take_number(now);
    if (old_number && number) {
      if (*old_number != *number && !is_moved_line(*old_number, *number)) {
        return false;
      }
    } else if (old_number || number || was[0] != now[0]) {
      return false;
    } else {
      was.remove_prefix(1);
      now.remove_prefix(1);
    }
  }
  return was.empty() && now.empty();
}

bool Edits::is_renumbered(int64_t was, int64_t now, abi::Name user) const {
  const auto is_used = [&](const auto& each) {
    if (user == 0) {
      return after_.entities.named.contains(each.second);
    }
    // It may get it from a table.
    return std::ranges::any_of(entity(user)->uses, [&](abi::Name used) {
      return used == each.second ||
             (edited_data_.contains(used) && abi::name_of(edited_data_.at(used)) != used);
    });
  };
  const auto [begin, end] = renumbered_.equal_range({was, now});
  return std::any_of(begin, end, is_used);
}

bool Edits::is_renamed_enumerator(abi::Name was, abi::Name now) const {
  const auto values_of = [this](const Build& build, abi::Name name) {
    const std::string text = "::" + text_of(name);
    for (const auto& [id, each] : build.entities.entities) {
      if (each.kind == Entity::Kind::enumerator && ("::" + each.name).ends_with(text)) {
        return each.codes;
      }
    }
    return std::set<uint64_t>();
  };
  return !after_.entities.names.contains(text_of(was)) && !values_of(before_, was).empty() &&
         values_of(before_, was) == values_of(after_, now);
}

std::map<uint8_t, uint8_t> Edits::kept_parameters(abi::Name was, abi::Name now) const {
  const auto old = before_.entities.entities.find(was);
  const auto function = after_.entities.entities.find(now);
  std::map<uint8_t, uint8_t> kept;
  if (old == before_.entities.entities.end() || function == after_.entities.entities.end()) {
    return kept;
  }
  const auto identities = [](const Entity& each) {
    std::vector<std::pair<std::string_view, uint64_t>> all;
    for (size_t i = 0;
         i < std::min({each.parameters.size(), each.forms.size(), size_t{abi::result_root} - 1});
         ++i) {
      all.emplace_back(each.parameters[i], each.forms[i]);
    }
    return all;
  };
  const auto candidates = identities(function->second);
  auto next = candidates.begin();
  for (uint8_t root = 0; const auto& each : identities(old->second)) {
    if (const auto found = std::find(next, candidates.end(), each); found != candidates.end()) {
      kept[root] = static_cast<uint8_t>(found - candidates.begin());
      next = found + 1;
    }
    ++root;
  }
  return kept;
}

bool Edits::is_replaced(abi::Name was, abi::Name now) const {
  return !new_functions_.contains(was) && !old_functions_.contains(now);
}

bool Edits::is_named_in_both(abi::Name function) const {
  return before_.entities.named.contains(function) && after_.entities.named.contains(function);
}

bool Edits::has_edited_header() const {
  return !std::ranges::all_of(files_, base::is_source_file);
}

std::optional<abi::Role> Edits::role_of(const std::string& file) const {
  for (const Build* build : {&after_, &before_}) {
    if (const auto found = build->entities.files.find(file); found != build->entities.files.end()) {
      return found->second;
    }
  }
  return std::nullopt;
}

} // namespace tacit::compare
