#include "api/laws/sorts.h"

namespace tacit::api {
namespace {

bool is_writable_array(const Value& parameter) {
  return parameter.kind == Kind::array && is_input(parameter) && !parameter.is_const;
}

bool is_output_number(const Value& parameter) {
  return is_writable_array(parameter) && !parameter.is_text && parameter.length < 0 &&
         parameter.count <= 1;
}

size_t element_bytes(const Value* text) {
  return text == nullptr || text->kind != Kind::array ? 1 : text->bytes;
}

} // namespace

Sort sort_of_parameter(const Value& parameter) {
  if (!is_input(parameter)) {
    return Sort::nothing;
  }
  switch (parameter.kind) {
  case Kind::string:
    return Sort::text;
  case Kind::array:
    return parameter.is_text || parameter.length >= 0 ? Sort::text : Sort::nothing;
  case Kind::token:
    return Sort::item;
  case Kind::object:
    return Sort::object;
  default:
    return parameter.is_number() ? Sort::number : Sort::nothing;
  }
}

std::string declared_type(const Value& parameter) {
  return parameter.kind == Kind::token   ? "void *"
         : parameter.kind == Kind::array ? "const " + parameter.type + " *"
                                         : parameter.type;
}

bool can_pass(const Typed& argument, const Value& parameter, const Interface& interface) {
  if (argument.sort == Sort::null) {
    return may_be_null(parameter);
  }
  if (argument.sort == Sort::nothing || argument.sort != sort_of_parameter(parameter)) {
    return false;
  }
  if (argument.sort == Sort::object) {
    return argument.value->type == parameter.type ||
           std::ranges::count(interface.type_of(*argument.value).bases, parameter.type) > 0;
  }
  return argument.sort != Sort::text || element_bytes(argument.value) == element_bytes(&parameter);
}

std::optional<size_t> array_measured_by(const Operation& operation, size_t parameter) {
  const auto array =
      std::ranges::find(operation.parameters, static_cast<int32_t>(parameter), &Value::length);
  return array == operation.parameters.end()
             ? std::nullopt
             : std::optional<size_t>(array - operation.parameters.begin());
}

bool is_size_cell(const Operation& operation, size_t parameter) {
  if (parameter == 0 || parameter >= operation.parameters.size()) {
    return false;
  }
  const Value& buffer = operation.parameters[parameter - 1];
  const Value& cell = operation.parameters[parameter];
  return is_writable_array(buffer) && buffer.is_text && buffer.length < 0 && buffer.count == 0 &&
         is_output_number(cell) && !cell.is_real;
}

bool is_output_stream(const Value& parameter) {
  return parameter.kind == Kind::object && parameter.type == "std::ostream" && is_input(parameter);
}

bool can_leave_blank(const Operation& operation, size_t parameter) {
  const Value& value = operation.parameters[parameter];
  return array_measured_by(operation, parameter) || is_output_stream(value) ||
         (!is_input(value) && value.kind != Kind::nothing) || is_output_number(value) ||
         (is_writable_array(value) && value.is_text);
}

std::optional<size_t> output_of(const Operation& operation, const std::vector<bool>& is_blank) {
  std::optional<size_t> number;
  const bool gives_more_than_a_status =
      product_of(operation) != nullptr || operation.result.kind == Kind::string;
  for (size_t i = 0; i < operation.parameters.size(); ++i) {
    const Value& each = operation.parameters[i];
    if (!is_blank[i] || (gives_more_than_a_status && !is_output_stream(each))) {
      continue;
    }
    if (is_output_stream(each) || (is_writable_array(each) && each.is_text)) {
      return i;
    }
    number = !number && is_output_number(each) ? i : number;
  }
  return number;
}

Typed value_of_call(const Operation& operation, std::optional<size_t> output) {
  if (output) {
    const Value& written = operation.parameters[*output];
    return is_output_number(written) ? Typed{Sort::number, &written}
                                     : Typed{Sort::text, written.is_text ? &written : nullptr};
  }
  const Value* product = product_of(operation);
  const Value& given = product != nullptr ? *product : operation.result;
  if (given.is_text || given.kind == Kind::string) {
    return {Sort::text, &given};
  }
  if (product != nullptr) {
    return {given.kind == Kind::token ? Sort::item : Sort::object, &given};
  }
  const bool is_element = given.kind == Kind::array && given.passing == Passing::reference;
  return {given.is_number() || is_element ? Sort::number : Sort::nothing, &given};
}

Extent extent_of(const Operation& operation, size_t output) {
  const Value& buffer = operation.parameters[output];
  const bool is_string = buffer.type == "char";
  if (is_size_cell(operation, output + 1)) {
    return Extent::cell;
  }
  if (operation.result.kind == Kind::integer && buffer.count == 0 &&
      (!is_string || buffer.length >= 0)) {
    return Extent::result;
  }
  return is_string ? Extent::terminator : Extent::last_byte;
}

size_t room_for(const Value& output) {
  return output.count != 0 ? output.count : output_room;
}

} // namespace tacit::api
