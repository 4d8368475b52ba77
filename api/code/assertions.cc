#include "api/code/assertions.h"

#include "api/code/literals.h"
#include "base/text.h"

#include <boost/core/demangle.hpp>
#include <fmt/core.h>

namespace tacit::api {
namespace {

/// Longer texts are asserted by their checksums.
constexpr size_t max_asserted_bytes = 600;

/// The name of a type that is local to one file begins with `*`.
std::string demangled(std::string_view name) {
  return boost::core::demangle(std::string(name.substr(name.starts_with('*') ? 1 : 0)).c_str());
}

uint32_t checksum_of(std::string_view bytes) {
  uint32_t sum = 0;
  for (const unsigned char byte : bytes) {
    sum = 31 * sum + byte;
  }
  return sum;
}

std::string has_bytes(const std::string& pointer, std::string_view bytes) {
  return bytes.size() > max_asserted_bytes
             ? fmt::format("test_checksum({}, {}) == {}u", pointer, bytes.size(),
                           checksum_of(bytes))
             : fmt::format("memcmp({}, {}, {}) == 0", pointer, string_literal(bytes), bytes.size());
}

std::string as_characters(const std::string& variable, const Value& value) {
  return value.type == "char" ? variable : "(const char *)" + variable;
}

} // namespace

std::string is_text(const std::string& pointer, std::string_view text) {
  return text.size() > max_asserted_bytes
             ? fmt::format("strlen({}) == {} && {}", pointer, text.size(), has_bytes(pointer, text))
             : fmt::format("strcmp({}, {}) == 0", pointer, string_literal(text));
}

bool assert_result(TestBody& body, const Value& result, const std::string& expression,
                   const Note& note) {
  if (result.kind == Kind::string) {
    const std::string name = body.names.fresh("text", "text");
    body.add(fmt::format("const {} {}({});", result.type, name, expression));
    body.add_assertion(note.bytes.size() > max_asserted_bytes ||
                               note.bytes.find('\0') != std::string::npos
                           ? fmt::format("{}.size() == {} && {}", name, note.bytes.size(),
                                         has_bytes(name + ".data()", note.bytes))
                           : fmt::format("{} == {}", name, string_literal(note.bytes)));
  } else if (result.kind == Kind::array && result.passing == Passing::pointer) {
    body.add_assertion(fmt::format("{} {} NULL", expression, note.number() != 0 ? "!=" : "=="));
  } else if (result.kind == Kind::boolean) {
    body.add_assertion((note.number() != 0 ? "" : "!") + expression);
  } else if (result.is_number() || result.kind == Kind::array) {
    const std::string number = number_literal(note.number(), result, body.interface);
    body.add_assertion(number.ends_with("NAN") ? fmt::format("isnan({})", expression)
                                               : fmt::format("{} == {}", expression, number));
  } else {
    return false;
  }
  return true;
}

void assert_output(TestBody& body, const Value& parameter, const std::string& variable,
                   std::string_view bytes) {
  if (parameter.is_text) {
    const bool is_string = bytes.find('\0') == std::string::npos && parameter.length < 0;
    if (is_string && parameter.count == 0) {
      body.add_assertion(is_text(variable, bytes));
    } else if (!bytes.empty()) {
      body.add_assertion(has_bytes(variable, bytes));
    }
    return;
  }
  for (size_t i = 0; const std::string& each : element_literals(bytes, parameter, body.interface)) {
    const std::string element = fmt::format("{}[{}]", variable, i++);
    body.add_assertion(each.ends_with("NAN") ? "isnan(" + element + ")" : element + " == " + each);
  }
}

void assert_text(TestBody& body, const Value& value, const std::string& variable,
                 const Note& note) {
  const std::string has_text = value.length >= 0
                                   ? has_bytes(variable, note.bytes)
                                   : is_text(as_characters(variable, value), note.bytes);
  body.add_assertion(variable + (note.kind == abi::Note::null ? " == NULL" : " && " + has_text));
}

void assert_throws(TestBody& body, const std::string& expression, std::span<const Note> notes) {
  const auto type = std::ranges::find(notes, abi::Note::exception, &Note::kind);
  if (type == notes.end()) {
    body.add(fmt::format("try {{ {}; }} catch (...) {{}}", expression));
    return;
  }
  const bool has_message = type + 1 != notes.end() && type[1].kind == abi::Note::message;
  body.add(fmt::format("try {{\n    {};\n    assert(!\"it throws\");\n  }} catch ({} const &{}) {{",
                       expression, demangled(type->bytes), has_message ? "thrown" : ""));
  if (has_message) {
    body.add(fmt::format("  assert({});", is_text("thrown.what()", type[1].bytes)));
  }
  body.add("}");
}

std::string describe_note(const Note& note, const Operation& operation,
                          const Interface& interface) {
  constexpr size_t longest = 60;
  switch (note.kind) {
  case abi::Note::number:
  case abi::Note::real:
    return number_literal(note.number(), operation.result, interface);
  case abi::Note::exception:
    return "the exception " + demangled(note.bytes);
  case abi::Note::null:
    return "NULL";
  case abi::Note::object:
    return note.number() == abi::no_call ? "an object"
                                         : fmt::format("the object of call {}", note.number() + 1);
  default:
    return base::quote(note.bytes.substr(0, longest)) + (note.bytes.size() > longest ? "..." : "");
  }
}

} // namespace tacit::api
