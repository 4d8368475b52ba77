#include "api/code/expressions.h"

#include "base/text.h"

#include <fmt/core.h>

namespace tacit::api {
namespace {

std::string itself(const Operand& operand) {
  return operand.is_pointer ? "*" + operand.text : operand.text;
}

std::string pass(const Value& parameter, const Operand& operand) {
  if (parameter.kind != Kind::object || !is_input(parameter)) {
    return operand.text;
  }
  if (parameter.passing == Passing::pointer) {
    return operand.is_pointer ? operand.text : "&" + operand.text;
  }
  return parameter.passing == Passing::moved ? fmt::format("std::move({})", itself(operand))
                                             : itself(operand);
}

/// The object of a method, in a form that `.`, `[]` and `()` can follow.
std::string receiver_of(const Operation& operation, const Operand& operand) {
  const Value& object = operation.parameters[0];
  if (operation.has_mutable_twin) {
    return fmt::format("static_cast<const {} &>({})", object.type, itself(operand));
  }
  const std::string text = pass(object, operand);
  return text.starts_with('*') ? "(" + text + ")" : text;
}

std::string member_of(const Operation& operation, const Operand& operand) {
  const std::string receiver = receiver_of(operation, operand);
  return (receiver.starts_with("(*") ? operand.text + "->" : receiver + ".") + operation.callee;
}

/// Empty unless it is an operator that source would not call by its name.
std::string operator_expression(const Operation& operation, const std::vector<Operand>& operands,
                                std::vector<std::string> passed) {
  constexpr std::string_view keyword = "operator";
  const std::string symbol =
      operation.callee.starts_with(keyword) ? operation.callee.substr(keyword.size()) : "";
  if (operation.form == Form::method) {
    passed[0] = receiver_of(operation, operands[0]);
  }
  if (symbol == "[]" || symbol == "()") {
    return passed[0] + symbol[0] + base::join({passed.begin() + 1, passed.end()}, ", ") + symbol[1];
  }
  if (passed.size() == 2 && base::is_one_of(symbol, "= == != < > <= >= + - * / % << >> += -= *= /= "
                                                    "& | ^ &= |= ^=")) {
    return fmt::format("({} {} {})", passed[0], symbol, passed[1]);
  }
  return passed.size() == 1 && base::is_one_of(symbol, "! * - ~ ++ --")
             ? fmt::format("({}{})", symbol, passed[0])
             : "";
}

std::string plain_expression(const Operation& operation, const std::vector<Operand>& operands) {
  std::vector<std::string> passed;
  passed.reserve(operands.size());
  for (size_t i = 0; i < operands.size(); ++i) {
    passed.push_back(pass(operation.parameters[i], operands[i]));
  }
  if (std::string text = operator_expression(operation, operands, passed); !text.empty()) {
    return text;
  }
  switch (operation.form) {
  case Form::function:
    return fmt::format("{}({})", operation.callee, base::join(passed, ", "));
  case Form::method:
    return fmt::format("{}({})", member_of(operation, operands[0]),
                       base::join({passed.begin() + 1, passed.end()}, ", "));
  case Form::conversion:
    return fmt::format("static_cast<{}>({})", operation.callee, passed[0]);
  case Form::getter:
    return member_of(operation, operands[0]);
  case Form::setter:
    return fmt::format("{} = {}", member_of(operation, operands[0]), passed[1]);
  default:
    return base::join(passed, ", ");
  }
}

} // namespace

std::string variable_type(const Value& product) {
  return is_held_by_pointer(product)
             ? fmt::format("{}{} *", product.is_const ? "const " : "", product.type)
             : product.type;
}

std::string declare(const std::string& type, const std::string& name) {
  return type + (type.ends_with('*') || type.ends_with('&') ? "" : " ") + name;
}

std::string call_expression(const Operation& operation, const std::vector<Operand>& operands) {
  const bool gives_reference =
      operation.result.kind == Kind::object && operation.result.passing == Passing::reference;
  return (gives_reference ? "&" : "") + plain_expression(operation, operands);
}

} // namespace tacit::api
