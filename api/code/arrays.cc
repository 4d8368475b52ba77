#include "api/code/arrays.h"

#include "api/code/expressions.h"
#include "api/code/literals.h"
#include "base/text.h"

#include <fmt/core.h>

namespace tacit::api {
namespace {

/// Fills a variable with a text that repeats itself.
void fill_text(TestBody& body, const std::string& variable, std::string_view text) {
  while (!text.empty()) {
    Repetition piece = find_repetition(text).value_or(Repetition{text.size()});
    piece = piece.begin > 0 ? Repetition{0, piece.begin, 1} : piece;
    body.add(fmt::format("test_append({}, {}, {});", variable,
                         string_literal(text.substr(0, piece.unit)), piece.count));
    text.remove_prefix(piece.unit * piece.count);
  }
}

} // namespace

std::string text_operand(TestBody& body, const Value& parameter, const Argument& argument,
                         std::string& variable) {
  std::string_view text = argument.bytes;
  const size_t room =
      parameter.kind == Kind::string ? text.size() + 1 : capacity_of(parameter, argument);
  const bool is_constant = parameter.is_const || parameter.kind == Kind::string;
  const bool repeats = text.find('\0') == std::string::npos && parameter.count == 0 &&
                       find_repetition(text).has_value();
  if (argument.is_unterminated) {
    variable = body.names.fresh(parameter.name, "buffer");
    body.add(fmt::format("char {}[{}];", variable, room));
    body.add(fmt::format("memcpy({}, {}, {});", variable, string_literal(text), room));
    return variable;
  }
  if (is_constant && !repeats) {
    return string_literal(text);
  }
  variable = body.names.fresh(parameter.name, "buffer");
  text = text.substr(0, text.find_last_not_of('\0') + 1);
  body.add(fmt::format("char {}[{}] = {};", variable, std::max(room, text.size() + 1),
                       string_literal(repeats ? "" : text)));
  fill_text(body, variable, repeats ? text : "");
  return variable;
}

std::string array_operand(TestBody& body, const Value& parameter, const Argument& argument,
                          std::string& variable) {
  if (parameter.is_text) {
    const std::string text = text_operand(body, parameter, argument, variable);
    return base::is_one_of(parameter.type, "char void")
               ? text
               : fmt::format("({}){}", variable_type(parameter), text);
  }
  variable = body.names.fresh(parameter.name, "values");
  const std::vector<std::string> elements =
      element_literals(argument.bytes, parameter, body.interface);
  body.add(fmt::format("{}{} {}[] = {{{}}};", parameter.is_const ? "const " : "", parameter.type,
                       variable, base::join(elements, ", ")));
  return variable + (parameter.passing == Passing::pointer ? "" : "[0]");
}

} // namespace tacit::api
