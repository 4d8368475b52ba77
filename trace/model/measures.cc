#include "trace/model/measures.h"

#include "base/text.h"

#include <algorithm>

namespace tacit::trace {

namespace {

constexpr auto measure_forms = std::to_array<MeasureForm>({
    {abi::Measure::valid, "valid", 1, 1},
    {abi::Measure::incoming, "incoming", 0, 1},
    {abi::Measure::acyclic, "acyclic", 1, 2},
    {abi::Measure::ring, "ring", 1, 1},
    {abi::Measure::nodes, "nodes", 2, 3},
    {abi::Measure::last, "last", 2, 2},
});

constexpr std::string_view between_links = ", ";
constexpr std::string_view before_field = "->";

} // namespace

Path MeasureName::path() const {
  const std::string name(std::ranges::find(measure_forms, measure, &MeasureForm::measure)->name);
  return Path::named(name + "(" + base::join(links, between_links) + ")" +
                     (field.empty() ? "" : std::string(before_field) + field));
}

const MeasureForm* measure_form(std::string_view name) {
  const auto* found = std::ranges::find(measure_forms, name, &MeasureForm::name);
  return found == measure_forms.end() ? nullptr : found;
}

std::optional<MeasureName> measure_in(const Path& path) {
  const std::string_view text = path.text();
  const size_t open = text.find('(');
  const size_t close = text.find(')', open);
  const MeasureForm* form =
      close == std::string::npos ? nullptr : measure_form(text.substr(0, open));
  if (form == nullptr) {
    return std::nullopt;
  }
  MeasureName name{form->measure};
  for (size_t at = open + 1; at < close;) {
    const size_t end = std::min(text.find(between_links, at), close);
    name.links.emplace_back(text.substr(at, end - at));
    at = end + between_links.size();
  }
  name.field = text.substr(std::min(close + 1 + before_field.size(), text.size()));
  const bool fits = name.links.size() >= form->least_links && name.links.size() <= form->most_links;
  return fits ? std::optional(std::move(name)) : std::nullopt;
}

bool follows_chain(const Path& path) {
  const std::optional<MeasureName> name = measure_in(path);
  return name && name->measure != abi::Measure::valid;
}

Variable blame_variable() {
  return {
      .path = Path::named("$blame"), .origin = Origin::member, .hidden = true, .is_spare = true};
}

Variable object_path_variable() {
  return {.path = Path::named("$path"),
          .kind = Kind::character,
          .shape = Shape::text,
          .origin = Origin::member,
          .width = 1,
          .bits = 8,
          .hidden = true,
          .is_spare = true};
}

} // namespace tacit::trace
