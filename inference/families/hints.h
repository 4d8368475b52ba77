// What one function asserts or tests of an object's fields is worth trying wherever else those
// fields occur, and above all as an invariant of their type. Such a candidate is a *hint*.
#pragma once

#include "spec/expr/expr.h"

#include <set>

namespace tacit::inference {

class Hints {
public:
  /// Collects hints from the assertions and guards of the function with that entry point.
  void add(const trace::Point& entry);
  /// A copy of the point with `footprint.hints` set, in the names of its own variables.
  [[nodiscard]] trace::PointPtr applied_to(const trace::PointPtr& point) const;

private:
  /// `field op other`, where the other is a field of the same object, or else `constant`.
  struct Hint {
    std::string field;
    spec::Op op;
    std::string other;
    std::string constant;
    auto operator<=>(const Hint&) const = default;
  };

  void add_assertion(const spec::Expr& claim, const trace::Point& entry);
  void add_guard(const spec::Expr& test, const trace::Point& entry);

  std::set<Hint> hints_;
};

} // namespace tacit::inference
