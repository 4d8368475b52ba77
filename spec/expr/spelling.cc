#include "spec/expr/spelling.h"

#include "spec/expr/binder.h"
#include "spec/expr/printer.h"

#include <algorithm>

namespace tacit::spec {

using namespace trace;

namespace {

Expr change_nodes(const Expr& expr, const std::function<void(Node&)>& change) {
  Node node = *expr;
  change(node);
  for (Expr& operand : node.operands) {
    operand = change_nodes(operand, change);
  }
  return make(std::move(node));
}

/// Each function sees only some of the variables of a type or of the program. Where it lacks this
/// one, the name would be taken for something else.
bool has_a_namesake(const Path& path, std::span<const PointPtr> variants) {
  return std::ranges::any_of(variants, [&](const PointPtr& each) {
    return is_shared(each->kind) &&
           (each->find(as_global(path)) ||
            !enumerator_values(each->variables, path.container().text()).empty());
  });
}

Expr with_exact_variables(const Expr& line, const Point& point,
                          std::span<const PointPtr> variants) {
  const Path index = Path::named("index");
  const bool hides_index = std::ranges::any_of(point.variables, [&](const Variable& each) {
    const Path name = each.path.container();
    return name == index || name == index.within(self_prefix()) || name == as_global(index);
  });
  const bool ranges = has_op(line, Op::all);
  return change_nodes(line, [&](Node& node) {
    if (node.op == Op::position && hides_index) {
      node.spelling = "index()";
    } else if (node.op == Op::variable &&
               (has_a_namesake(node.path, variants) ||
                (ranges && is_shared(point.kind) && node.path == index))) {
      node.spelling = exact_name;
    }
  });
}

} // namespace

Expr unambiguous(const Expr& line, const Point& point, std::span<const PointPtr> variants) {
  Expr named = with_exact_variables(line, point, variants);
  bool has_names = false;
  const Expr numbered = change_nodes(named, [&](Node& node) {
    if (node.op == Op::integer && !node.spelling.empty()) {
      has_names = true;
      node.spelling.clear();
    }
  });
  if (!has_names) {
    return named;
  }
  const std::string text = print(named);
  const Expr read = parse_and_bind(text, point);
  // A line's id is that of its text as it is printed again, which would differ for a name like
  // `in`.
  const bool reads_back = read != nullptr && print(parse_expr(text)) == text &&
                          are_same(read, parse_and_bind(print(numbered), point));
  return reads_back ? named : numbered;
}

} // namespace tacit::spec
