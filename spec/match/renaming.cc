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

Path renamed(const Path& path, const Renaming& renaming) {
  if (renaming.empty()) {
    return path;
  }
  return path.rerooted([&](const std::string& root) {
    const auto found = renaming.find(root);
    return Path::named(found == renaming.end() ? root : found->second);
  });
}

} // namespace tacit::spec
