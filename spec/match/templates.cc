#include "spec/match/templates.h"

#include "base/text.h"
#include "base/tokens.h"
#include "trace/model/point.h"

#include <algorithm>

namespace tacit::spec {

using namespace base;
using namespace trace;

namespace {

std::string without_arguments(std::string_view name) {
  constexpr std::string_view keyword = "operator";
  std::string text;
  int depth = 0;
  for (size_t at = 0; at < name.size(); ++at) {
    if (depth == 0 && text.ends_with(keyword) &&
        std::string_view("<>-").find(name[at]) != std::string_view::npos) {
      const std::string_view sign = name.substr(at, name.find_first_not_of("<>=-*", at) - at);
      // In `operator<<<int>`, the last `<` begins the arguments.
      const bool has_arguments =
          sign.size() > 1 && sign.ends_with('<') && at + sign.size() < name.size();
      text += sign.substr(0, sign.size() - (has_arguments ? 1 : 0));
      at += sign.size() - (has_arguments ? 2 : 1);
    } else if (name[at] == '<') {
      text += depth++ == 0 ? "<*>" : "";
    } else if (name[at] == '>' && depth > 0) {
      --depth;
    } else if (depth == 0) {
      text += name[at];
    }
  }
  return text;
}

/// `list` is in parentheses. A parameter whose name is not its last word has `_`.
std::vector<std::string> parameter_names(std::string_view list) {
  std::vector<std::string> names;
  const std::vector<Token> tokens = lex(list);
  std::ptrdiff_t depth = 0;
  for (size_t i = 1; i < tokens.size(); ++i) {
    const std::string_view text = tokens[i].text;
    if (depth == 0 && is_one_of(text, ", )") && i > 1) {
      const bool is_named =
          tokens[i - 1].kind == Token::Kind::word && !is_one_of(tokens[i - 2].text, "( , ::");
      names.emplace_back(is_named ? tokens[i - 1].text : "_");
    } else if (tokens[i].kind == Token::Kind::other) {
      depth += std::ranges::count(text, '<') + std::ranges::count(text, '(') -
               std::ranges::count(text, '>') - std::ranges::count(text, ')');
    }
  }
  return names;
}

} // namespace

std::string template_of(std::string_view owner) {
  const std::string_view name = owner.ends_with('>') ? owner : function_name(owner);
  if (name.find('>') == std::string_view::npos) {
    return "";
  }
  const std::string general = without_arguments(name);
  if (general == name || name == owner) {
    return general == name ? "" : general;
  }
  const size_t end = owner.rfind(')') + 1;
  return general + "(" + join(parameter_names(owner.substr(name.size(), end - name.size())), ", ") +
         ")" + std::string(owner.substr(end));
}

} // namespace tacit::spec
