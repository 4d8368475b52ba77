#include "base/json_text.h"

#include "base/text.h"

#include <boost/json/serialize.hpp>
#include <fmt/core.h>

namespace tacit::base {
namespace {

namespace json = boost::json;

void append(const json::value& value, const std::string& indent, std::string& out) {
  if (const json::object* object = value.if_object()) {
    out += '{';
    for (const json::key_value_pair& field : *object) {
      out += (&field == object->begin() ? "" : ", ") +
             json::serialize(json::string(valid_utf8(field.key()))) + ": ";
      append(field.value(), indent, out);
    }
    out += '}';
  } else if (const json::array* array = value.if_array()) {
    out += '[';
    for (const json::value& element : *array) {
      out += &element == array->begin() ? "" : ",";
      out += element.is_object() ? "\n  " + indent : "";
      append(element, indent + "  ", out);
    }
    out += ']';
  } else if (const json::string* text = value.if_string()) {
    out += json::serialize(json::string(valid_utf8(*text)));
  } else {
    out += value.is_double() ? fmt::format("{}", value.get_double()) : json::serialize(value);
  }
}

} // namespace

std::string json_text(const json::value& value) {
  std::string out;
  append(value, "", out);
  return out + "\n";
}

} // namespace tacit::base
