#include "api/model/standard.h"

#include "base/text.h"

namespace tacit::api {
namespace {

Value object_value(std::string type, Passing passing, bool is_const = false) {
  return {.kind = Kind::object, .passing = passing, .type = std::move(type), .is_const = is_const};
}

void add_standard(Interface& interface, Form form, std::string_view callee,
                  std::vector<Value> parameters, Value result) {
  const std::string name(callee);
  const auto required = static_cast<uint32_t>(parameters.size());
  interface.operations.push_back({.id = base::hash_text(name + result.type),
                                  .form = form,
                                  .name = name,
                                  .callee = name,
                                  .parameters = std::move(parameters),
                                  .result = std::move(result),
                                  .required = required});
}

} // namespace

bool is_free(const Operation& operation) {
  return operation.header.empty() && operation.callee == "free";
}

void add_standard_operations(Interface& interface) {
  const Value string{.kind = Kind::string, .type = "std::string"};
  const Value text{.kind = Kind::array,
                   .passing = Passing::pointer,
                   .type = "char",
                   .bytes = 1,
                   .is_const = true,
                   .is_text = true};
  if (interface.types.contains("std::ostream")) {
    const std::string type = "std::ostringstream";
    interface.types[type].bases = {"std::ostream"};
    add_standard(interface, Form::declaration, type, {}, object_value(type, Passing::value));
    add_standard(interface, Form::method, "str", {object_value(type, Passing::reference, true)},
                 string);
  }
  if (interface.types.contains("std::istream")) {
    const std::string type = "std::istringstream";
    interface.types[type].bases = {"std::istream"};
    add_standard(interface, Form::constructor, type, {string}, object_value(type, Passing::value));
  }
  if (interface.types.contains(string.type)) {
    add_standard(interface, Form::constructor, string.type, {string},
                 object_value(string.type, Passing::value));
    add_standard(interface, Form::method, "substr",
                 {object_value(string.type, Passing::reference, true)}, string);
  }
  if (interface.types.contains("FILE")) {
    const Value file = object_value("FILE", Passing::pointer);
    add_standard(interface, Form::function, file_maker, {text}, file);
    add_standard(interface, Form::function, file_reader, {file}, text);
    add_standard(interface, Form::function, "fclose", {file}, {});
  }
  add_standard(interface, Form::function, "free",
               {{.kind = Kind::token, .passing = Passing::pointer, .type = "void"}}, {});
}

} // namespace tacit::api
