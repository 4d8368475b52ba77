// One simple claim of a spec, on its way into the source.
#pragma once

#include "annotate/edits.h"
#include "instrumenter/tooling/function_text.h"
#include "spec/file/spec.h"

#include <stdexcept>

namespace tacit::annotate {

struct Claim {
  size_t number;
  const spec::Invariant* line;
  trace::PointPtr point;
  spec::Expr expr;     ///< bound to that point
  std::string refusal; ///< why it is left out, if it is
};

/// The target language cannot say it.
struct Unsayable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Each adds the claims that have no refusal, and gives one to those that it cannot say. It returns
/// whether it added any.
bool add_asserts(const instrumenter::FunctionText& function, std::span<Claim> claims, Edits& edits);
bool add_acsl(const instrumenter::FunctionText& function, std::span<Claim> claims, Edits& edits);

inline bool says_non_null(const spec::Expr& claim) {
  return claim->op == spec::Op::not_equal && claim->operands[0]->op == spec::Op::variable &&
         claim->operands[1]->name == "NULL";
}

/// `q` of `*q->slots[]`, and where it is.
inline std::pair<std::string, size_t> root_of(const std::string& path) {
  const size_t begin = std::min(path.find_first_not_of("*(&:"), path.size());
  return {path.substr(begin, path.find_first_of("-.[)", begin) - begin), begin};
}

/// The pointers on the way to a variable, outermost first.
inline std::vector<size_t> pointers_to(const trace::Point& point, size_t column) {
  std::vector<size_t> pointers;
  while (!point.variables[column].parent.empty()) {
    const trace::Variable& variable = point.variables[column];
    const std::optional<size_t> parent =
        point.find(variable.parent, variable.original || variable.by_value);
    if (!parent || point.variables[*parent].hidden || pointers.size() > point.variables.size()) {
      break; // `this`, or a reference
    }
    pointers.insert(pointers.begin(), column = *parent);
  }
  return pointers;
}

/// `a[3].x` of `a[].x`.
inline std::string subscripted(std::string contents, const std::string& index) {
  const size_t brackets = contents.find("[]");
  if (brackets == std::string::npos) {
    throw Unsayable("it is about a linked list");
  }
  return contents.insert(brackets + 1, index);
}

} // namespace tacit::annotate
