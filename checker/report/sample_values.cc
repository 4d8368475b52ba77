#include "checker/report/sample_values.h"

#include "base/text.h"
#include "spec/expr/printer.h"
#include "spec/logic/call_truths.h"
#include "spec/logic/evaluator.h"
#include "trace/model/measures.h"
#include "trace/model/redaction.h"

#include <algorithm>

namespace tacit::checker {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

/// Of a frame condition, only the values that changed are of interest.
void collect_shown(const Expr& expr, const Block& sample, std::vector<Expr>& shown) {
  if (expr->op == Op::variable || expr->op == Op::element) {
    if (std::ranges::none_of(shown, std::bind_front(are_same, expr))) {
      shown.push_back(expr);
    }
  }
  for (const Expr& operand : expr->op == Op::at ? std::vector<Expr>() : expr->operands) {
    if (expr->op != Op::unchanged || has_op(operand, Op::position) ||
        evaluate_condition(make(Op::unchanged, {operand}), sample)[0] == Truth::violated) {
      collect_shown(operand, sample, shown);
    }
  }
}

/// Variables, and single elements of them.
std::vector<Expr> shown_parts(const Expr& line, const Block& sample) {
  std::vector<Expr> shown;
  collect_shown(line, sample, shown);
  std::erase_if(shown, [](const Expr& each) {
    return each->op != Op::variable &&
           (each->operands[0]->op != Op::variable || varies_by_element(each));
  });
  return shown;
}

/// Of an object that a walk reached. Each has one value or none.
struct Whereabouts {
  NamedValues path;
  NamedValues doubt; ///< that the call which has just ended broke it
};

Whereabouts whereabouts_in(const Expr& line, const Point& point, const Block& sample) {
  const std::optional<size_t> path = point.find(object_path_variable().path);
  const std::optional<size_t> blame = point.find(blame_variable().path);
  if (!path || !blame || !point.variables[*path].is_sequence() ||
      sample.columns[*path].presence.empty() || sample.columns[*blame].presence.empty()) {
    return {};
  }
  const std::string doubt =
      doubt_about(static_cast<abi::Blame>(sample.columns[*blame].values[0]),
                  has_node(line, [](const Node& each) { return follows_chain(each.path); }));
  return {{{"object", printable(sample.columns[*path].text(0))}},
          doubt.empty() ? NamedValues() : NamedValues{{"broken", doubt}}};
}

} // namespace

NamedValues values_of(const Expr& line, const Point& point, const Block& sample) {
  if (point.kind == PointKind::order) {
    const std::string before = sample.columns[1].text(0);
    if (sample.columns[0].text(0) == leak_note) {
      return {{"object", std::string(leak_note)}, {"made by", printable(before)}};
    }
    if (before.starts_with(refused_note)) {
      return {{"failed call", printable(sample.columns[0].text(0))},
              {printable(earlier_calls(sample, 0).back()), "NULL"}};
    }
    return {{"call", printable(sample.columns[0].text(0))},
            {"before it, latest first", before.empty() ? "nothing" : printable(before)}};
  }
  if (point.kind == PointKind::relation) {
    return {{"calls", sample.columns[1].text(0)}};
  }
  const Whereabouts object = whereabouts_in(line, point, sample);
  NamedValues values = object.path;
  for (const Expr& expr : shown_parts(line, sample)) {
    if (expr->op == Op::variable) {
      values.emplace_back(
          print(expr), print_value(point.variables[expr->column], sample.columns[expr->column], 0));
    } else {
      Variable element = point.variables[expr->operands[0]->column];
      element.shape = Shape::scalar;
      const Values value = evaluate(expr, sample);
      Column column;
      column.add_scalar(value.present[0] != 0 ? std::optional(value.values[0]) : std::nullopt);
      values.emplace_back(print(expr), print_value(element, column, 0));
    }
  }
  values.insert(values.end(), object.doubt.begin(), object.doubt.end());
  return values;
}

Texts texts_behind(const Expr& line, const Point& point, const Block& sample) {
  if (spans_calls(point.kind)) {
    // The names of functions are the program's own.
    return point.kind == PointKind::order ? Texts{"", ""} : Texts{sample.columns[1].text(0)};
  }
  // A path is made of the program's own names.
  const Whereabouts object = whereabouts_in(line, point, sample);
  Texts texts(object.path.size(), "");
  for (const Expr& expr : shown_parts(line, sample)) {
    const size_t column = (expr->op == Op::variable ? expr : expr->operands[0])->column;
    texts.push_back(holds_bytes(point.variables[column])
                        ? std::optional(sample.columns[column].text(0))
                        : std::nullopt);
  }
  texts.resize(texts.size() + object.doubt.size(), "");
  return texts;
}

std::string print_values(const NamedValues& values) {
  std::string text;
  for (const auto& [name, value] : values) {
    text.append(text.empty() ? "" : ", ").append(name).append(" = ").append(value);
  }
  return text;
}

} // namespace tacit::checker
