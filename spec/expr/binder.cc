// Binding walks a parsed expression from the leaves up. It resolves each name to a column of the
// point, an enumerator or a constant, and checks that each operator gets operands of the right type
// and shape. Inside all(), a sequence's name stands for each of its elements.
#include "spec/expr/binder.h"

#include "base/nearest.h"
#include "base/text.h"
#include "spec/expr/call_forms.h"
#include "spec/expr/printer.h"
#include "spec/expr/syntax.h"
#include "trace/model/measures.h"

#include <algorithm>
#include <fmt/ranges.h>
#include <set>

namespace tacit::spec {

using namespace base;
using namespace trace;

namespace {

bool is_null(const Expr& expr) {
  return expr->op == Op::integer && expr->integer == 0;
}

class Binder {
public:
  explicit Binder(const Point& point) : point_(point) {}

  Expr condition(const Expr& expr) {
    Expr bound = bind(expr, false);
    require_scalar(bound, expr->offset);
    require(bound->op != Op::set, expr->offset, "a set can only follow 'in'");
    return bound;
  }

private:
  static void require(bool holds, size_t offset, const std::string& cause) {
    if (!holds) {
      throw ExprError(offset, cause);
    }
  }

  /// Within all(), a sequence's name stands for each element.
  [[nodiscard]] bool is_whole(const Expr& expr) const {
    return expr->is_sequence && (!inside_all_ || expr->op == Op::list);
  }

  void require_scalar(const Expr& expr, size_t offset) const {
    if (is_whole(expr)) {
      throw ExprError(offset, print(expr) + " is a sequence; use size(), all() or a subscript");
    }
  }

  [[nodiscard]] std::optional<size_t> column_for(const Node& node, bool as_sequence) const {
    const Path contents = node.path.then(Path::Move::elements);
    std::vector<Path> paths{as_sequence ? contents : node.path, as_sequence ? node.path : contents};
    if (node.spelling != exact_name) {
      const Path member = node.path.within(self_prefix());
      paths.insert(paths.end(), {member, as_global(node.path)});
    }
    if (const std::optional<Path> field = node.path.below(self_prefix());
        field && is_walk(point_)) {
      paths.push_back(*field);
    }
    for (const Path& path : paths) {
      if (const std::optional<size_t> column = find(path, is_original(node))) {
        return column;
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] bool is_original(const Node& node) const {
    return node.original && point_.kind != PointKind::entry;
  }

  /// Of several enumerators with one name, it is that of a variable which it is compared with.
  [[nodiscard]] std::optional<int64_t> enumerator_for(const Node& node) const {
    std::set<int64_t> values = enumerator_values(point_.variables, node.path.text());
    if (values.size() > 1 && comparison_ != nullptr) {
      std::vector<Variable> compared;
      for_each_variable(comparison_, [&](const Node& each) {
        if (const std::optional<size_t> column = column_for(each, false)) {
          compared.push_back(point_.variables[*column]);
        }
      });
      if (std::set<int64_t> fewer = enumerator_values(compared, node.path.text()); !fewer.empty()) {
        values = std::move(fewer);
      }
    }
    require(values.size() <= 1, node.offset,
            fmt::format("{} is {} here; write the number", node.path.text(),
                        fmt::join(values, " or ")));
    return values.empty() ? std::nullopt : std::optional(*values.begin());
  }

  [[nodiscard]] Expr bind_name(const Node& node, bool as_sequence) const {
    if (const std::optional<size_t> column = column_for(node, as_sequence)) {
      return variable_at(point_, *column);
    }
    const std::string& name = node.path.text();
    if (node.spelling != exact_name) {
      if (inside_all_ && name == "index") {
        return make(Op::position, {});
      }
      if (const std::optional<int64_t> value = enumerator_for(node)) {
        return integer(*value, name);
      }
      if (const std::optional<int64_t> value = constant_value(point_.variables, name)) {
        return integer(*value, name);
      }
    }
    throw UnknownName(node.offset,
                      fmt::format("there is no variable {} here{}",
                                  quote(is_original(node) ? "orig(" + name + ")" : name, '\''),
                                  suggestion(name)));
  }

  [[nodiscard]] std::optional<size_t> find(const Path& path, bool original) const {
    const std::optional<size_t> column = point_.find(path, original);
    return column && !point_.variables[*column].hidden ? column : std::nullopt;
  }

  [[nodiscard]] std::string suggestion(const std::string& name) const {
    std::set<std::string> names;
    for (const Variable& variable : point_.variables) {
      if (!variable.hidden) {
        names.insert(variable.path.text());
      }
      for (const Enumerator& enumerator : variable.enumerators) {
        names.insert(enumerator.name);
      }
      for (const Enumerator& constant : variable.constants) {
        names.insert(constant.name);
      }
    }
    const std::string near = nearest(name, names);
    return near != name && is_near_miss(name, near) ? "; did you mean " + quote(near, '\'') + "?"
                                                    : "";
  }

  [[nodiscard]] Expr bind_site(const Node& node) const {
    const Expr& text = node.operands[0];
    require(text->op == Op::list, node.offset, "at() takes a return statement in double quotes");
    const auto found = std::ranges::find(
        point_.sites, std::string(text->list.begin(), text->list.end()), &ReturnSite::text);
    if (found == point_.sites.end()) {
      throw UnknownName(node.offset, "the function has no " + print(text));
    }
    return at_site(point_, static_cast<size_t>(found - point_.sites.begin()));
  }

  [[nodiscard]] Expr bind_call_form(Node node) const {
    require(point_.kind == kind_for(node), node.offset,
            fmt::format("{}() belongs on a line that begins with '{}'", node.spelling,
                        name_of(kind_for(node))));
    node.operands.resize(names_in(node).size());
    node.operands.insert(node.operands.end(), {variable_at(point_, 0), variable_at(point_, 1)});
    return make(std::move(node));
  }

  Expr bind_unchanged(Node node) {
    require(point_.kind == PointKind::exit || point_.kind == PointKind::thrown ||
                point_.kind == PointKind::loop,
            node.offset, "unchanged() needs a point that comes after a function's entry");
    for (Expr& operand : node.operands) {
      const Expr now = operand->op == Op::equal ? operand->operands[0] : operand;
      const Expr before = change_variables(now, [](Node& variable) { variable.original = true; });
      operand =
          bind(make({.op = Op::equal, .operands = {now, before}, .offset = node.offset}), false);
    }
    return make(std::move(node));
  }

  /// A learned list has the names that the code had at the time, so a name that is gone makes it
  /// stale.
  [[nodiscard]] Expr bind_modifies(const Node& node) const {
    require(point_.kind == PointKind::exit || point_.kind == PointKind::thrown, node.offset,
            "modifies needs a point that comes after a function's entry");
    for (const Expr& each : node.operands) {
      require(each->op == Op::variable, each->offset,
              "modifies takes variables, such as q->count or a[]");
      const auto is_related = [&](const Path& path) {
        return covers(each->path, path) || covers(path, each->path);
      };
      // That the object is recorded does not show that this field is.
      const auto shows_it = [&](const Variable& variable) {
        return covers(each->path, variable.path) ||
               (variable.is_sequence() && is_related(variable.path));
      };
      if (std::ranges::none_of(point_.footprint.writes, is_related) &&
          std::ranges::none_of(point_.variables, shows_it)) {
        throw UnknownName(each->offset, fmt::format("there is no variable {} here{}",
                                                    quote(each->path.text(), '\''),
                                                    suggestion(each->path.text())));
      }
    }
    const auto may_change = [&](const Path& path) {
      return !path.empty() && std::ranges::any_of(node.operands, [&](const Expr& each) {
        return covers(each->path, path);
      });
    };
    std::vector<Expr> others;
    for (size_t column = 0; column < point_.variables.size(); ++column) {
      const Variable& variable = point_.variables[column];
      const std::optional<size_t> before = find(variable.path, /*original=*/true);
      // A list changes with any of its nodes, which have other names too.
      const bool is_excused = variable.is_spare || is_one_element(variable, point_) ||
                              may_change(variable.path) || may_change(variable.length) ||
                              (variable.path.has(Path::Move::chain) && !node.operands.empty());
      if (!variable.original && !variable.hidden && before && *before != column && !is_excused) {
        others.push_back(
            make(Op::equal, {variable_at(point_, column), variable_at(point_, *before)}));
      }
    }
    return others.empty() ? integer(1, "true") : make(Op::unchanged, others);
  }

  /// The column of `text[beg]`, if that element was recorded by itself. Its index must be from the
  /// same state.
  [[nodiscard]] std::optional<size_t> column_of_element(const Expr& element) const {
    const Expr& whole = element->operands[0];
    if (is_walk(point_)) {
      return find(Path::parse(print(element)), /*original=*/false);
    }
    if (!point_.footprint.is_known || whole->op != Op::variable) {
      return std::nullopt;
    }
    bool is_of_one_time = true;
    const Expr plain = change_variables(element, [&](Node& variable) {
      const std::optional<size_t> column = point_.find(variable.path);
      is_of_one_time = is_of_one_time && (is_original(variable) == is_original(*whole) ||
                                          (column && point_.variables[*column].by_value));
      variable.original = false;
    });
    const std::optional<size_t> column =
        is_of_one_time ? find(Path::parse(print(plain)), is_original(*whole)) : std::nullopt;
    // Inference does not see spares, so one must not change what a learned line means.
    const std::optional<size_t> sequence = column_for(*whole, /*as_sequence=*/true);
    const bool gives_way = column && point_.variables[*column].is_spare && sequence &&
                           point_.variables[*sequence].is_sequence() &&
                           !point_.variables[*sequence].is_spare;
    return gives_way ? std::nullopt : column;
  }

  Expr bind_all(Node node) {
    require(!inside_all_, node.offset, "all() cannot be nested");
    inside_all_ = true;
    ranges_ = false;
    node.operands[0] = condition(node.operands[0]);
    inside_all_ = false;
    require(ranges_, node.offset, "all() needs a sequence to range over, as in all(a[] > 0)");
    return make(std::move(node));
  }

  void check_comparison(const Node& node, const Expr& left, const Expr& right, bool whole_left,
                        bool whole_right) const {
    if (whole_left != whole_right) {
      require_scalar(whole_left ? left : right, node.offset);
    }
    if (left->type == Type::address || right->type == Type::address) {
      require((node.op == Op::equal || node.op == Op::not_equal || node.op == Op::member) &&
                  (left->type == right->type || is_null(left) || is_null(right)),
              node.offset,
              "addresses vary, so a pointer is only equal or not to NULL or a pointer");
    }
  }

  void check_operand(const Node& node, size_t index, bool as_sequence) const {
    const Expr& operand = node.operands[index];
    require(operand->op != Op::set || (node.op == Op::member && index == 1), node.offset,
            "a set can only follow 'in'");
    if (as_sequence) {
      if (!operand->is_sequence) {
        throw ExprError(node.offset, print(operand) + " is not a sequence");
      }
      if (operand->type == Type::address &&
          is_among(node.op, {Op::sorted, Op::descending, Op::min, Op::max, Op::sum})) {
        throw ExprError(node.offset,
                        print(operand) + " has pointers, which can only be equal or not");
      }
      return;
    }
    if (is_comparison(node.op) || node.op == Op::member || node.op == Op::set) {
      return;
    }
    require_scalar(operand, node.offset);
    const bool is_logical = node.op == Op::logical_not || is_connective(node.op);
    const bool takes_reals =
        is_among(node.op, {Op::negate, Op::multiply, Op::divide, Op::add, Op::subtract, Op::min,
                           Op::max, Op::abs, Op::finite, Op::approx});
    if (!is_logical && operand->type != Type::integer &&
        !(takes_reals && operand->type == Type::real)) {
      throw ExprError(node.offset,
                      print(operand) + (takes_reals ? " is not a number" : " is not an integer"));
    }
  }

  Expr bind_operation(Node node) {
    const Node written = node;
    const Expr outer = comparison_;
    if (is_comparison(node.op) || node.op == Op::member) {
      comparison_ = make(written);
    }
    for (size_t i = 0; i < node.operands.size(); ++i) {
      const bool as_sequence = expects_sequence(written, i);
      const bool ranges = ranges_;
      node.operands[i] = bind(node.operands[i], as_sequence);
      ranges_ = as_sequence ? ranges : ranges_ || node.operands[i]->is_sequence;
      check_operand(node, i, as_sequence);
    }
    comparison_ = outer;

    if (is_comparison(node.op) || node.op == Op::member) {
      const Expr& left = node.operands[0];
      const Expr& right = node.operands[1];
      const bool whole_left = is_whole(left) || expects_sequence(written, 0);
      for (const Expr& each : right->op == Op::set ? right->operands : std::vector{right}) {
        const bool holds_elements = node.op == Op::member && right->op != Op::set;
        check_comparison(node, left, each, whole_left,
                         !holds_elements && (is_whole(each) || expects_sequence(written, 1)));
      }
    }
    return make(std::move(node));
  }

  Expr bind(const Expr& expr, bool as_sequence) {
    switch (expr->op) {
    case Op::variable: {
      Expr bound = bind_name(*expr, as_sequence);
      ranges_ = ranges_ || bound->is_sequence;
      return bound;
    }
    case Op::integer: { // a named one has the value that this build gives it
      const std::optional<int64_t> value =
          expr->spelling.empty() ? std::nullopt : constant_value(point_.variables, expr->spelling);
      return value ? integer(*value, expr->spelling) : expr;
    }
    case Op::position:
      require(inside_all_, expr->offset, "index() belongs inside all()");
      return expr;
    case Op::calls:
      return bind_call_form(*expr);
    case Op::at:
      return bind_site(*expr);
    case Op::unchanged:
      return bind_unchanged(*expr);
    case Op::modifies:
      return bind_modifies(*expr);
    case Op::element: {
      const std::optional<size_t> column = column_of_element(expr);
      return column ? variable_at(point_, *column) : bind_operation(*expr);
    }
    case Op::all:
      return bind_all(*expr);
    default:
      return expr->operands.empty() ? expr : bind_operation(*expr);
    }
  }

  const Point& point_;
  Expr comparison_; ///< the innermost that is being bound
  bool inside_all_ = false;
  bool ranges_ = false; ///< whether the all() that is being bound has a sequence yet
};

} // namespace

Expr bind_condition(const Expr& expr, const Point& point) {
  return Binder(point).condition(expr);
}

Expr try_bind(const Expr& expr, const Point& point) {
  try {
    return bind_condition(expr, point);
  } catch (const ExprError&) {
    return nullptr;
  }
}

Expr parse_and_bind(std::string_view text, const Point& point) {
  try {
    return bind_condition(parse_expr(text), point);
  } catch (const ExprError&) {
    return nullptr;
  }
}

Expr modifies_of(const Point& point) {
  std::vector<Expr> writes;
  writes.reserve(point.footprint.writes.size());
  for (const Path& path : point.footprint.writes) {
    writes.push_back(make({.op = Op::variable, .path = path}));
  }
  return make(Op::modifies, writes);
}

Expr at_site(const Point& point, size_t site) {
  std::vector<int64_t> bytes;
  for (const char c : point.sites[site].text) {
    bytes.push_back(static_cast<unsigned char>(c));
  }
  return make({.op = Op::at,
               .operands = {list(bytes, true), variable_at(point, point.site_column().value_or(0))},
               .integer = static_cast<Wide>(site)});
}

void reject_operator_mistakes(const Expr& bound) {
  const auto is_number = [](const Expr& expr) {
    return expr->op == Op::integer && !is_one_of(expr->spelling, "true false");
  };
  for (const Expr& operand : bound->operands) {
    if (bound->op == Op::logical_or && is_number(operand) && operand->integer != 0) {
      throw ExprError(
          bound->offset,
          fmt::format("'|| {0}' is always true; write 'x in {{..., {0}}}'", print(operand)));
    }
    if (is_bitwise(bound->op) && is_comparison(operand->op) &&
        std::ranges::all_of(operand->operands, is_number)) {
      throw ExprError(operand->offset,
                      "this compares two constants; put the bitwise operation in parentheses");
    }
    reject_operator_mistakes(operand);
  }
}

} // namespace tacit::spec
