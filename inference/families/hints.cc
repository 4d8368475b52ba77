// Fields are matched by name, since the object may be a local, which no point records. A hint that
// lands on another field of the same name is just one more candidate.
#include "inference/families/hints.h"

#include "base/among.h"
#include "spec/expr/binder.h"
#include "spec/expr/printer.h"

#include <algorithm>

namespace tacit::inference {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

struct FieldName {
  Path prefix; ///< see Path
  std::string name;
};

std::optional<FieldName> as_field(const Path& path, bool is_a_member) {
  const std::span<const Path::Step> steps = path.steps();
  if (steps.empty()) {
    return is_a_member && path.ends().empty() ? std::optional(FieldName{{}, path.root()})
                                              : std::nullopt;
  }
  const auto& [move, name] = steps.back();
  return is_among(move, {Path::Move::field, Path::Move::arrow}) && !path.has_elements()
             ? std::optional(FieldName{path.first_steps(steps.size() - 1).then(move), name})
             : std::nullopt;
}

std::optional<FieldName> field_in(const Node& node, const Point& entry) {
  const std::optional<size_t> column = entry.find(node.path);
  return node.op != Op::variable
             ? std::nullopt
             : as_field(node.path, column && entry.variables[*column].origin == Origin::member);
}

/// The only field in a sum such as `buffer->size + length + 1`.
const Node* only_field_in(const Expr& sum, const Point& entry) {
  std::vector<const Node*> fields;
  const bool is_no_sum = has_node(sum, [&](const Node& node) {
    if (field_in(node, entry)) {
      fields.push_back(&node);
    }
    return !is_among(node.op, {Op::add, Op::subtract, Op::integer, Op::variable});
  });
  return !is_no_sum && fields.size() == 1 && fields[0]->type == Type::integer ? fields[0] : nullptr;
}

bool is_an_order(Op op) {
  return is_comparison(op) && op != Op::equal && op != Op::not_equal;
}

/// A function's line is about what it reads, or what it leaves behind.
bool is_worth_a_hint(const Variable& variable, PointKind kind) {
  return !variable.original && !variable.hidden && !variable.is_sequence() &&
         (kind == PointKind::object ||
          (variable.touches & (kind == PointKind::entry ? read_here : written_here)) != 0);
}

} // namespace

void Hints::add_assertion(const Expr& claim, const Point& entry) {
  if (const std::optional<FieldName> alone = field_in(*claim, entry)) {
    hints_.insert({alone->name, Op::not_equal, "", "0"});
  }
  const std::optional<FieldName> left =
      is_comparison(claim->op) ? field_in(*claim->operands[0], entry) : std::nullopt;
  if (!left) {
    return;
  }
  const Expr& limit = claim->operands[1];
  if (const std::optional<FieldName> right = field_in(*limit, entry)) {
    if (right->prefix == left->prefix && claim->op != Op::not_equal) {
      hints_.insert({left->name, claim->op, right->name});
      hints_.insert({right->name, mirrored(claim->op), left->name});
    }
  } else if (limit->op == Op::integer &&
             (is_an_order(claim->op) || (claim->op == Op::not_equal && limit->integer == 0))) {
    // A field's having one particular value is a state, which need not hold in other functions.
    hints_.insert({left->name, claim->op, "", to_string(limit->integer)});
  }
}

// The guards `n >= alloc` and `n + more > alloc` maintain `n <= alloc`, and `pos < size` maintains
// `pos <= size`. An order that would make the guard always true or always false cannot be what the
// code means.
void Hints::add_guard(const Expr& test, const Point& entry) {
  if (!is_comparison(test->op)) {
    return;
  }
  const Node* left = only_field_in(test->operands[0], entry);
  const Node* right = only_field_in(test->operands[1], entry);
  const auto is_written = [&](const Node* field) {
    return (entry.variables[field->column].touches & written) != 0;
  };
  if (left == nullptr || right == nullptr || !(is_written(left) || is_written(right))) {
    return;
  }
  const FieldName a = field_in(*left, entry).value_or(FieldName());
  const FieldName b = field_in(*right, entry).value_or(FieldName());
  const bool is_bare = test->operands[0].get() == left && test->operands[1].get() == right;
  for (const Op order : {Op::less_equal, Op::greater_equal}) {
    const bool decides_it = is_bare && is_among(test->op, {order, opposite(order)});
    if (a.prefix == b.prefix && a.name != b.name && !decides_it) {
      hints_.insert({a.name, order, b.name});
      hints_.insert({b.name, mirrored(order), a.name});
    }
  }
}

void Hints::add(const Point& entry) {
  const Footprint& code = entry.footprint;
  for (const auto* texts : {&code.preconditions, &code.postconditions, &code.assertions}) {
    for (const std::string& text : *texts) {
      const Expr whole = try_parse(text);
      for (const Expr& claim : whole == nullptr ? std::vector<Expr>() : separate_claims(whole)) {
        add_assertion(claim, entry);
      }
    }
  }
  for (const std::string& text : entry.conditions) {
    if (const Expr test = parse_and_bind(text, entry)) {
      add_guard(test, entry);
    }
  }
}

PointPtr Hints::applied_to(const PointPtr& point) const {
  if (!is_entry_or_exit(point->kind) && point->kind != PointKind::object) {
    return point;
  }
  const auto named = [](const Path& path) { return make({.op = Op::variable, .path = path}); };
  std::set<std::string> texts;
  for (const Variable& variable : point->variables) {
    const std::optional<FieldName> field =
        is_worth_a_hint(variable, point->kind)
            ? as_field(variable.path, variable.origin == Origin::member)
            : std::nullopt;
    for (auto hint = field ? hints_.lower_bound({field->name}) : hints_.end();
         field && hint != hints_.end() && hint->field == field->name; ++hint) {
      const Expr other = hint->other.empty()
                             ? parse_expr(hint->constant)
                             : named(Path::named(hint->other).within(field->prefix));
      // Other families also put the earlier variable first, and a reviewer's decision is matched by
      // its text.
      const bool is_backward =
          !hint->other.empty() && point->find(other->path) < point->find(variable.path);
      texts.insert(print(is_backward ? make(mirrored(hint->op), {other, named(variable.path)})
                                     : make(hint->op, {named(variable.path), other})));
    }
  }
  if (texts.empty()) {
    return point;
  }
  Point hinted = *point;
  hinted.footprint.hints = {texts.begin(), texts.end()};
  return share(std::move(hinted));
}

} // namespace tacit::inference
