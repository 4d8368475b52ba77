#include "api/code/literals.h"

#include "base/text.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <cstring>

namespace tacit::api {
namespace {

std::string real_literal(double real, bool is_float) {
  if (!std::isfinite(real)) {
    return fmt::format("{}{}{}", is_float ? "" : "(double)", real < 0 ? "-" : "",
                       std::isnan(real) ? "NAN" : "INFINITY");
  }
  std::string text =
      is_float ? fmt::format("{}", static_cast<float>(real)) : fmt::format("{}", real);
  text += text.find_first_of(".e") == std::string::npos ? ".0" : "";
  return text + (is_float ? "f" : "");
}

std::string integer_literal(int64_t number, const Value& value) {
  if (value.type == "char" && number >= ' ' && number <= '~' && number != '\'' && number != '\\') {
    return fmt::format("'{}'", static_cast<char>(number));
  }
  if (!value.is_signed && (number < 0 || number > INT32_MAX)) {
    return fmt::format("{}u", static_cast<uint64_t>(number));
  }
  // A type's lowest value cannot be a literal, since its negation does not fit the type.
  return number == INT32_MIN || number == INT64_MIN ? fmt::format("({} - 1)", number + 1)
                                                    : std::to_string(number);
}

/// Empty unless the number is made up entirely of named constants.
std::string named_number(int64_t number, std::span<const std::pair<std::string, int64_t>> constants,
                         bool are_flags) {
  std::vector<std::string> names;
  auto rest = static_cast<uint64_t>(number);
  for (const auto& [name, value] : constants) {
    const auto bits = static_cast<uint64_t>(value);
    if (value == number) {
      return name;
    }
    if (are_flags && std::has_single_bit(bits) && (rest & bits) != 0) {
      names.push_back(name);
      rest &= ~bits;
    }
  }
  return rest == 0 ? base::join(names, " | ") : "";
}

} // namespace

std::string string_literal(std::string_view bytes) {
  constexpr size_t width = 80;
  std::string text = "\"";
  size_t line = 0;
  for (const char byte : bytes) {
    if (text.size() - line > width) {
      text += "\"\n      \"";
      line = text.size();
    }
    const bool is_trigraph = byte == '?' && text.back() == '?';
    text += byte == '\n'                                 ? "\\n"
            : byte == '\t'                               ? "\\t"
            : byte == '"' || byte == '\\' || is_trigraph ? std::string{'\\', byte}
            : byte >= ' ' && byte <= '~'                 ? std::string{byte}
                                         : fmt::format("\\{:03o}", static_cast<uint8_t>(byte));
  }
  return text + '"';
}

std::string number_literal(int64_t number, const Value& value, const Interface& interface,
                           const ParameterUsage& usage, bool is_typed) {
  if (value.is_real) {
    return real_literal(std::bit_cast<double>(number), value.bytes == sizeof(float));
  }
  if (value.kind == Kind::boolean) {
    return interface.is_cxx ? fmt::format("{}", number != 0) : std::to_string(number);
  }
  const auto& enumerators = interface.type_of(value).enumerators;
  if (std::string name = named_number(number, enumerators, /*are_flags=*/false); !name.empty()) {
    return name;
  }
  std::string text = named_number(number, usage.constants, usage.takes_flags);
  if (!text.empty() && value.kind != Kind::enumeration) {
    return text;
  }
  text = integer_literal(number, value);
  if (value.kind != Kind::enumeration &&
      (!is_typed || value.type == "int" || text.starts_with('\''))) {
    return text;
  }
  using Suffix = std::pair<std::string_view, std::string_view>;
  for (const auto& [type, suffix] : {Suffix{"unsigned int", "u"},
                                     {"long", "l"},
                                     {"unsigned long", "ul"},
                                     {"size_t", "ul"},
                                     {"long long", "ll"},
                                     {"unsigned long long", "ull"}}) {
    if (value.type == type && !text.starts_with('(')) {
      return text.substr(0, text.find('u')).append(suffix);
    }
  }
  return fmt::format("({}){}", value.type, text);
}

std::vector<std::string> element_literals(std::string_view bytes, const Value& array,
                                          const Interface& interface) {
  std::vector<std::string> elements;
  for (; bytes.size() >= array.bytes; bytes.remove_prefix(array.bytes)) {
    uint64_t word = 0;
    std::memcpy(&word, bytes.data(), array.bytes);
    elements.push_back(number_literal(number_from_memory(word, array), array, interface));
  }
  return elements;
}

std::string comment_text(std::string_view text) {
  std::string safe = base::printable(text);
  for (size_t at = 0; (at = safe.find_first_of("*/", at)) != std::string::npos; ++at) {
    if (at + 1 < safe.size() && safe[at] != safe[at + 1] &&
        std::strchr("*/", safe[at + 1]) != nullptr) {
      safe.insert(at + 1, " ");
    }
  }
  return safe;
}

} // namespace tacit::api
