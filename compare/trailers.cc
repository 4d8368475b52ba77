#include "compare/trailers.h"

#include "base/text.h"

#include <optional>

#include <strings.h>

namespace tacit::compare {

using namespace base;

namespace {

std::optional<std::string_view> value_of_trailer(std::string_view line, std::string_view key,
                                                 std::string_view separators) {
  if (line.size() <= key.size() || strncasecmp(line.data(), key.data(), key.size()) != 0) {
    return std::nullopt;
  }
  const std::string_view rest = trim(line.substr(key.size()));
  if (rest.empty() || separators.find(rest[0]) == std::string_view::npos) {
    return std::nullopt;
  }
  return trim(rest.substr(1));
}

} // namespace

std::vector<std::string> find_trailers(std::string_view messages, std::string_view key,
                                       std::string_view separators) {
  constexpr size_t none = std::string_view::npos;
  std::vector<std::string> values;
  size_t open_indent = none; // of the trailer that lines with a deeper one continue
  for (const std::string_view line : split(messages, '\n')) {
    const std::string_view text = trim(line);
    const size_t indent = line.find_first_not_of(" \t");
    if (const std::optional<std::string_view> value = value_of_trailer(text, key, separators)) {
      values.emplace_back(*value);
      open_indent = indent;
    } else if (!text.empty() && open_indent != none && indent > open_indent) {
      values.back().append(values.back().empty() ? "" : " ").append(text);
    } else {
      open_indent = none;
    }
  }
  std::erase(values, "");
  return values;
}

} // namespace tacit::compare
