// How one of tacit's points is declared to Daikon, which demands more than its manual says: an
// exit has every variable of its entry, and an array has a variable that encloses it.
#pragma once

#include "trace/model/point.h"

namespace tacit::trace {

struct Slot {
  std::string name;
  Variable variable; ///< without a path if it is only there to enclose another
  std::optional<size_t> column;
  std::string enclosing; ///< of an array
};

struct Layout {
  uint64_t identity; ///< of the point whose columns the slots name
  std::vector<Slot> slots;
  std::string type; ///< whose method it is, if its fields are recorded

  explicit Layout(const Point& point);
  [[nodiscard]] std::string declaration(const std::string& name, PointKind kind) const;
  /// Of the point that Daikon merges the methods' samples into.
  [[nodiscard]] std::string declaration_of_type() const;
};

std::string escape_name(std::string_view name);

} // namespace tacit::trace
