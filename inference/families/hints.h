// What one function asserts or guards of an object's fields is worth trying wherever else those
// fields are: above all for their type.
#pragma once

#include "spec/expr/expr.h"

#include <set>

namespace tacit::inference {

class Hints {
public:
  /// Takes the assertions and the guards of the function with that entry.
  void add(const trace::Point& entry);
  /// The point with `footprint.hints`, in the names that its own variables have.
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
