#include "review/reported_samples.h"

#include "spec/expr/binder.h"
#include "spec/expr/printer.h"
#include "spec/logic/evaluator.h"

#include <charconv>

namespace tacit::review {

using namespace spec;
using namespace trace;

namespace {

std::optional<int64_t> scalar_in(std::string_view text, const Variable& variable) {
  const auto enumerator = std::ranges::find(variable.enumerators, text, &Enumerator::name);
  if (enumerator != variable.enumerators.end()) {
    return enumerator->value;
  }
  if (variable.kind == Kind::real) {
    double number = 0;
    const bool is_number = std::from_chars(text.begin(), text.end(), number).ptr == text.end();
    return is_number ? std::optional(real_bits(number)) : std::nullopt;
  }
  const bool is_negative = text.starts_with('-');
  const Expr value = try_parse(text.substr(is_negative ? 1 : 0));
  if (value == nullptr || value->op != Op::integer) {
    return std::nullopt;
  }
  const Wide number = is_negative ? -value->integer : value->integer;
  // A point that stands in for the samples' takes every number to be signed.
  const bool fits = number <= INT64_MAX || !variable.is_signed || text.starts_with("0x");
  return fits ? std::optional(static_cast<int64_t>(number)) : std::nullopt;
}

/// Of a long sequence, a report has the start and "(407 elements)".
std::optional<int64_t> stated_size_in(std::string_view text) {
  if (!text.ends_with(" elements)")) {
    return std::nullopt;
  }
  std::string digits(text.substr(text.rfind('(') + 1));
  std::erase(digits, ',');
  int64_t size = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), size);
  return size;
}

/// The opposite of `print_value`, as far as that goes. An empty text is a missing value.
Column column_from(std::string_view text, const Variable& variable) {
  Column column;
  if (!variable.is_sequence()) {
    column.add_scalar(text.empty() ? std::nullopt : scalar_in(text, variable));
  } else if (const std::optional<int64_t> size = stated_size_in(text)) {
    column.begin_sequence(Presence::too_long, *size);
  } else if (const Expr value = try_parse(text);
             value != nullptr && value->op == Op::list && variable.kind != Kind::real) {
    column.begin_sequence(Presence::present, std::ssize(value->list));
    column.elements = value->list;
  } else {
    column.begin_sequence(Presence::missing, 0);
  }
  return column;
}

/// One row, with the columns that the bound line names.
Block row_from(const checker::NamedValues& values, const Expr& bound, const Point& point) {
  Block row{.columns = std::vector<Column>(point.variables.size()), .events = {Event()}};
  if (point.kind == PointKind::order && values.size() == row.columns.size()) {
    row.columns[0].add_text(values[0].second);
    row.columns[1].add_text(values[1].second == "nothing" ? "" : values[1].second);
    return row;
  }
  for (const size_t column : columns_of(bound)) {
    const auto named = std::ranges::find(values, print(variable_at(point, column)),
                                         &checker::NamedValues::value_type::first);
    row.columns[column] =
        column_from(named == values.end() ? "" : named->second, point.variables[column]);
  }
  return row;
}

} // namespace

Answer try_on(const ReportedSample& sample, const Expr& line, const Point& point) {
  if (point.kind == PointKind::relation) {
    return Answer::lacks_values; // a report describes such calls only in words
  }
  const Expr bound = bind_condition(line, point);
  const Block row = row_from(sample.values, bound, point);
  const Truth truth = evaluate_condition(bound, row)[0];
  const auto is_partial = [&](size_t column) {
    return row.columns[column].presence[0] != Presence::present;
  };
  if (truth == Truth::unknown && std::ranges::any_of(columns_of(bound), is_partial)) {
    return Answer::lacks_values;
  }
  return truth == Truth::violated ? Answer::breaks_it : Answer::passes;
}

} // namespace tacit::review
