#include "analysis/pointer_fields.h"

#include "base/tokens.h"
#include "spec/logic/call_truths.h"

#include <algorithm>

namespace tacit::analysis {

using namespace trace;

namespace {

std::optional<size_t> result_column(const Point& exit) {
  return exit.find(Path::named(std::string(result_root)));
}

/// A column that is not recorded, or not read, is empty.
std::optional<int64_t> value_at(const Block& block, size_t column, size_t row) {
  const Column& cells = block.columns[column];
  return row < cells.presence.size() && cells.presence[row] == Presence::present
             ? std::optional(cells.values[row])
             : std::nullopt;
}

/// The tokens of what it returns, without the number that tells equal statements apart.
std::vector<std::string> returned_by(const ReturnSite& site) {
  std::vector<std::string> tokens = base::tokens_of(site.text.substr(0, site.text.rfind(" #")));
  std::erase_if(tokens, [](const std::string& each) {
    return each == "return" || each == "(" || each == ")";
  });
  return tokens;
}

/// A call has failed if its result is negative, or if it left early with a constant that the
/// function's last statement does not return.
bool has_failed(const Point& exit, const Block& block, size_t row) {
  const size_t column = *result_column(exit);
  const Variable& result = exit.variables[column];
  const std::optional<int64_t> value = value_at(block, column, row);
  if (!value) {
    return false;
  }
  if (result.is_signed && result.kind != Kind::pointer && *value < 0) {
    return true;
  }
  const size_t site = block.events[row].site;
  if (site >= exit.sites.size()) {
    return false;
  }
  const std::vector<std::string> returned = returned_by(exit.sites[site]);
  const bool is_constant = returned.size() == 1 &&
                           (value == 0 || std::ranges::count(exit.footprint.results, *value) > 0);
  return is_constant && returned != returned_by(exit.sites.back());
}

} // namespace

std::vector<PointerFields::Field> PointerFields::fields_of(const Point& exit) {
  const bool is_a_query = exit.footprint.has_all_writes && exit.footprint.writes.empty();
  const std::optional<size_t> result = result_column(exit);
  const bool can_fail = !is_a_query && result && !exit.variables[*result].is_sequence() &&
                        exit.variables[*result].kind != Kind::real;
  std::vector<Field> fields;
  for (size_t index = 0; index < exit.objects.size(); ++index) {
    const ObjectView& view = exit.objects[index];
    for (size_t i = 0; i < view.columns.size() && !view.always_due; ++i) {
      const Variable& variable = exit.variables[view.columns[i]];
      const Path& name = view.type->variables[i].path;
      const std::optional<size_t> before = exit.find(variable.path, /*original=*/true);
      const bool is_needed = can_fail && (variable.touches & (read | written_here)) == read;
      if (variable.origin == Origin::parameter && variable.kind == Kind::pointer &&
          !variable.is_sequence() && name.steps().empty() && before &&
          (is_needed || (variable.touches & written) != 0)) {
        fields.push_back({index, *before, view.columns[i], name.text(), is_needed});
      }
    }
  }
  return fields;
}

std::vector<size_t> PointerFields::columns_for_failures(const Point& exit) {
  std::vector<size_t> columns;
  for (const Field& field : fields_of(exit)) {
    if (field.is_needed) {
      columns.insert(columns.end(), {field.before, *result_column(exit)});
    }
  }
  return columns;
}

void PointerFields::add_field(const Point& exit, const Block& block, const Field& field) {
  const Event* changed = nullptr;
  const Event* given = nullptr;
  const Event* refused = nullptr;
  for (size_t row = 0; row < block.rows(); ++row) {
    const Event& event = block.events[row];
    if (const bool is_outermost = (event.objects >> field.view & 1U) != 0; !is_outermost) {
      continue;
    }
    const std::optional<int64_t> before = value_at(block, field.before, row);
    if (const std::optional<int64_t> after = value_at(block, field.after, row);
        changed == nullptr && after && after != before) {
      changed = &event;
    }
    if (field.is_needed && given == nullptr && before.value_or(0) != 0) {
      given = &event;
    }
    if (field.is_needed && refused == nullptr && before == 0 && has_failed(exit, block, row)) {
      refused = &event;
    }
  }
  for (const auto& [kind, event] : {std::pair(spec::changed_note, changed),
                                    {spec::given_note, given},
                                    {spec::refused_note, refused}}) {
    if (event != nullptr) {
      const Note note{exit.objects[field.view].type->owner, std::string(function_name(exit.owner)),
                      kind, field.name};
      Event& first = notes_.try_emplace(note, *event).first->second;
      first = event->order < first.order ? *event : first;
    }
  }
}

void PointerFields::add(const Point& point, const Block& block) {
  if (point.kind != PointKind::exit || !point.footprint.is_known) {
    return;
  }
  const std::scoped_lock lock(mutex_);
  const auto [known, is_new] = fields_.try_emplace(point.identity);
  if (is_new) {
    known->second = fields_of(point);
  }
  for (const Field& field : known->second) {
    add_field(point, block, field);
  }
}

} // namespace tacit::analysis
