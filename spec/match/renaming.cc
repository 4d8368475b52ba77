#include "spec/match/renaming.h"

#include "base/text.h"
#include "base/tokens.h"

namespace tacit::spec {

using namespace base;
using namespace trace;

namespace {

bool is_name(const std::string& token) {
  return (std::isalpha(static_cast<unsigned char>(token[0])) != 0 || token[0] == '_') &&
         !is_one_of(token, "int long short char double float bool unsigned signed const");
}

} // namespace

std::optional<Renaming> renaming_between(std::string_view old_signature,
                                         std::string_view new_signature) {
  const std::vector<std::string> before = tokens_of(old_signature);
  const std::vector<std::string> after = tokens_of(new_signature);
  if (function_name(old_signature) != function_name(new_signature) ||
      before.size() != after.size()) {
    return std::nullopt;
  }
  Renaming renaming;
  for (size_t i = 0; i < before.size(); ++i) {
    if (before[i] == after[i]) {
      continue;
    }
    // A parameter's name follows a type and ends the parameter.
    const bool is_parameter = i > 0 && i + 1 < before.size() &&
                              !is_one_of(before[i - 1], "( , ::") &&
                              is_one_of(before[i + 1], ") , [");
    if (!is_parameter || !is_name(before[i]) || !is_name(after[i])) {
      return std::nullopt;
    }
    renaming[before[i]] = after[i];
  }
  return renaming;
}

std::string renamed(const std::string& path, const Renaming& renaming) {
  constexpr std::string_view distance = "distance(";
  if (const size_t comma = path.find(", ");
      path.starts_with(distance) && comma != std::string::npos) {
    return std::string(distance) +
           renamed(path.substr(distance.size(), comma - distance.size()), renaming) + ", " +
           renamed(path.substr(comma + 2), renaming);
  }
  const size_t begin = std::min(path.find_first_not_of("*("), path.size());
  const size_t end = std::min(path.find_first_of("-.[)", begin), path.size());
  const auto found = renaming.find(path.substr(begin, end - begin));
  return found == renaming.end() ? path : path.substr(0, begin) + found->second + path.substr(end);
}

} // namespace tacit::spec
