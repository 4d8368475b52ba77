// One simple claim of a spec, on its way into the source.
#pragma once

#include "annotate/edits.h"
#include "instrumenter/tooling/function_text.h"
#include "spec/core/meaning.h"
#include "spec/file/spec.h"

#include <set>
#include <stdexcept>

namespace tacit::annotate {

struct Claim {
  size_t number;
  const spec::Invariant* line;
  trace::PointPtr point;
  spec::Expr expr;     ///< bound to that point
  std::string refusal; ///< why it is left out, if it is
  /// It is given only as a plain assert, with no macro and no copy of an old value.
  bool is_optional = false;
};

/// The target language cannot say it.
struct Unsayable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Each adds the claims that have no refusal, and gives one to those that it cannot say. It returns
/// whether it added any.
bool add_asserts(const instrumenter::FunctionText& function, std::span<Claim> claims, Edits& edits);
bool add_acsl(const instrumenter::FunctionText& function, std::span<Claim> claims, Edits& edits);
/// A function that asserts the claims, which are about that object of the given one, above it.
bool add_type_check(const instrumenter::FunctionText& function, const trace::ObjectUse& object,
                    std::span<Claim> claims, Edits& edits);

inline bool says_non_null(const spec::Expr& claim) {
  return claim->op == spec::Op::not_equal && claim->operands[0]->op == spec::Op::variable &&
         claim->operands[1]->spelling == "NULL";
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

inline std::string subscripted(const trace::Path& contents, const std::string& index) {
  if (!contents.has(trace::Path::Move::elements)) {
    throw Unsayable("it is about a linked list");
  }
  return contents.text_at(index);
}

/// The path with another name for the function's result.
inline trace::Path with_result(const trace::Path& path, const std::string& name) {
  return path.rerooted([&](const std::string& root) {
    return trace::Path::named(root == trace::result_root ? name : root);
  });
}

/// The pointers on the way to a variable that must be tested before it is read. Those in `non_null`
/// are known on entry.
inline std::vector<size_t> doubtful_pointers(const trace::Point& point, size_t column,
                                             const std::set<trace::Path>& non_null) {
  std::vector<size_t> pointers = pointers_to(point, column);
  std::erase_if(pointers, [&](size_t each) {
    const trace::Variable& pointer = point.variables[each];
    return non_null.contains(pointer.path) &&
           (point.kind == trace::PointKind::entry || pointer.original || pointer.by_value);
  });
  return pointers;
}

/// Where the claim is broken. Throws Unsayable for a form that neither language has.
inline const spec::core::Term& failure_of(const Claim& claim, spec::core::Terms& terms) {
  if (has_op(claim.expr, spec::Op::at)) {
    throw Unsayable("it is about one return statement");
  }
  if (has_op(claim.expr, spec::Op::approx)) {
    throw Unsayable("the code has no approximate equality");
  }
  return spec::core::verdict_of(claim.expr, terms).fails;
}

} // namespace tacit::annotate
