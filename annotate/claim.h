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
  spec::Expr expr;         ///< bound to that point
  std::string skip_reason; ///< why it is left out, if it is
  /// It is added only if a plain assert will do, with no macro and no copy of an old value.
  bool is_optional = false;
};

/// Thrown for a claim that the target language cannot express.
struct Inexpressible : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Both add the claims that have no `skip_reason`, and set one in those that they cannot express.
/// They return whether they added any.
bool add_asserts(const instrumenter::FunctionText& function, std::span<Claim> claims, Edits& edits);
bool add_acsl(const instrumenter::FunctionText& function, std::span<Claim> claims, Edits& edits);
/// Adds, above `function`, a function that asserts the claims about that object's type.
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
    throw Inexpressible("it is about a linked list");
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
inline std::vector<size_t> maybe_null_pointers(const trace::Point& point, size_t column,
                                               const std::set<trace::Path>& non_null) {
  std::vector<size_t> pointers = pointers_to(point, column);
  std::erase_if(pointers, [&](size_t each) {
    const trace::Variable& pointer = point.variables[each];
    return non_null.contains(pointer.path) &&
           (point.kind == trace::PointKind::entry || pointer.original || pointer.by_value);
  });
  return pointers;
}

/// The condition under which the claim is broken. Throws Inexpressible for a form that neither C
/// nor ACSL has.
inline const spec::core::Term& failure_of(const Claim& claim, spec::core::Terms& terms) {
  if (has_op(claim.expr, spec::Op::at)) {
    throw Inexpressible("it is about one return statement");
  }
  if (has_op(claim.expr, spec::Op::approx)) {
    throw Inexpressible("the code has no approximate equality");
  }
  return spec::core::verdict_of(claim.expr, terms).fails;
}

} // namespace tacit::annotate
