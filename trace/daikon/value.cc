#include "trace/daikon/value.h"

#include "base/text.h"

#include <fmt/core.h>

#include <boost/json/parse.hpp>
#include <charconv>

namespace tacit::trace {

using namespace base;

namespace {

bool is_missing(std::string_view text) {
  return text == "nonsensical" || text == "uninit" || text == "missing";
}

/// Takes the escape at the front of `text`, which is Java's or C's.
std::string take_escape(std::string_view& text) {
  constexpr size_t unit_size = 6;
  size_t size = 0;
  while (text.substr(size).starts_with("\\u") && size + unit_size <= text.size()) {
    size += unit_size;
  }
  boost::system::error_code error;
  if (size > 0) {
    const boost::json::value units =
        boost::json::parse(fmt::format("\"{}\"", text.substr(0, size)), error);
    std::string taken(error ? text.substr(0, 2) : std::string_view(units.as_string()));
    text.remove_prefix(error ? 2 : size);
    return taken;
  }
  constexpr std::string_view letters = "abfnrtv";
  constexpr std::string_view controls = "\a\b\f\n\r\t\v";
  const size_t letter = letters.find(text[1]);
  unsigned byte =
      static_cast<unsigned char>(letter == std::string_view::npos ? text[1] : controls[letter]);
  const std::string_view digits = text.substr(1, text[1] < '4' ? 3 : 2);
  const char* end = std::from_chars(digits.begin(), digits.end(), byte, 8).ptr;
  text.remove_prefix(std::max<size_t>(2, static_cast<size_t>(end - text.begin())));
  return {static_cast<char>(byte)};
}

/// Takes a string in double quotes off the front of `text`.
std::optional<std::string> take_string(std::string_view& text) {
  std::string value;
  for (text.remove_prefix(1); !text.empty();) {
    if (text[0] == '\\' && text.size() > 1) {
      value += take_escape(text);
      continue;
    }
    const char c = text[0];
    text.remove_prefix(1);
    if (c == '"' && (text.empty() || text[0] == ' ' || text[0] == ']')) {
      return value;
    }
    value += c;
  }
  return std::nullopt;
}

std::optional<int64_t> parse_scalar(std::string_view text, Kind kind) {
  if (kind == Kind::real) {
    double value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc() && end == text.end() ? std::optional(real_bits(value))
                                                     : std::nullopt;
  }
  if (text == "null" || text == "false" || text == "true") {
    return text == "true" ? 1 : 0;
  }
  const bool negative = text.starts_with('-');
  const bool is_hex = text.starts_with("0x");
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin() + (negative ? 1
                                                            : is_hex ? 2
                                                                     : 0),
                                            text.end(), value, is_hex ? 16 : 10);
  if (error != std::errc() || end != text.end()) {
    return std::nullopt;
  }
  return static_cast<int64_t>(negative ? -value : value);
}

} // namespace

bool DaikonValue::parse(std::string_view written, const Variable& variable) {
  if (written == text) {
    return !text.empty();
  }
  text = written;
  elements.clear();
  scalar = 0;
  presence = is_missing(written) || (written == "null" && variable.is_sequence())
                 ? Presence::missing
                 : Presence::present;
  if (presence == Presence::missing) {
    return true;
  }
  if (variable.is_sequence()) {
    const bool valid = variable.shape == Shape::text ? parse_text(written)
                                                     : parse_elements(written, variable.kind);
    scalar = std::ssize(elements);
    return valid;
  }
  const std::optional<int64_t> value = parse_scalar(written, variable.kind);
  scalar = value.value_or(0);
  return value.has_value();
}

bool DaikonValue::parse_text(std::string_view written) {
  // Old front ends leave the quotes out.
  const std::optional<std::string> value =
      written.starts_with('"') ? take_string(written) : std::string(written);
  for (const char c : value.value_or("")) {
    elements.push_back(static_cast<unsigned char>(c));
  }
  return value.has_value();
}

bool DaikonValue::parse_elements(std::string_view written, Kind kind) {
  if (!written.starts_with('[') || !written.ends_with(']')) {
    return false;
  }
  written = written.substr(1, written.size() - 2);
  while (!(written = trim(written)).empty()) {
    std::optional<int64_t> element = 0;
    if (kind == Kind::opaque && written[0] == '"') {
      const std::optional<std::string> value = take_string(written);
      element = value ? std::optional(static_cast<int64_t>(hash_text(*value) | 1U)) : std::nullopt;
    } else {
      const std::string_view word = written.substr(0, written.find(' '));
      written.remove_prefix(word.size());
      presence = is_missing(word) ? Presence::unwritten : presence;
      element = is_missing(word) ? 0 : parse_scalar(word, kind);
    }
    if (!element) {
      return false;
    }
    elements.push_back(*element);
  }
  return true;
}

void DaikonValue::add_to(Column& column, const Variable& variable) const {
  if (!variable.is_sequence()) {
    column.add_scalar(presence == Presence::present ? std::optional(scalar) : std::nullopt);
    return;
  }
  column.begin_sequence(presence, scalar);
  if (presence == Presence::present) {
    column.elements.insert(column.elements.end(), elements.begin(), elements.end());
  }
}

} // namespace tacit::trace
