// The variables that describe an object's place among others, such as `nodes(head, next)`. The
// runtime works them out, so to all else they are plain variables with unusual names.
#pragma once

#include "abi/objects.h"
#include "trace/model/point.h"

#include <optional>
#include <string>
#include <vector>

namespace tacit::trace {

/// `last(left, right)->key`.
struct MeasureName {
  abi::Measure measure = abi::Measure::valid;
  std::vector<std::string> links;
  std::string field; ///< empty for the measure itself

  [[nodiscard]] Path path() const;
};

struct MeasureForm {
  abi::Measure measure;
  std::string_view name;
  size_t least_links;
  size_t most_links;
};

/// Null if no measure is called that.
const MeasureForm* measure_form(std::string_view name);
/// The opposite of MeasureName::path.
std::optional<MeasureName> measure_in(const Path& path);
/// Whether it takes a whole chain to work it out.
bool follows_chain(const Path& path);

/// The label of a type's point whose samples are all the objects that a walk reached. Its other
/// points have the objects that functions were given.
inline constexpr std::string_view walk_label = "walk";

inline bool is_walk(const Point& point) {
  return point.kind == PointKind::object && point.label == walk_label;
}

/// The hidden variables of a walk: see abi::ObjectSample.
Variable blame_variable();
Variable object_path_variable();

} // namespace tacit::trace
