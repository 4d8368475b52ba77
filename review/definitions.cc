// There is no compile command here, so the file cannot be parsed. Instead each opening brace is
// judged by its head: the tokens since the last brace or semicolon. That needs no balance of
// braces, which the branches of an #if often lack.
#include "review/definitions.h"

#include "base/text.h"
#include "base/tokens.h"

#include <algorithm>
#include <span>

namespace tacit::review {

using namespace base;

namespace {

using Tokens = std::span<const Token>;

bool is_word(const Token& token) {
  return token.kind == Token::Kind::word;
}

bool has(Tokens tokens, std::string_view words) {
  return std::ranges::any_of(tokens,
                             [&](const Token& each) { return is_one_of(each.text, words); });
}

/// Without what is in angle brackets or parentheses; of those, only the `(` is left. All operators
/// go by the name `operator`, so nothing after that word is kept but a `(`.
std::vector<Token> outermost(Tokens tokens) {
  std::vector<Token> kept;
  int parentheses = 0;
  int angles = 0;
  for (const Token& token : tokens) {
    const bool is_outermost = parentheses == 0 && angles <= 0;
    const bool names_operator = !kept.empty() && kept.back().text == "operator";
    if (token.text == "(" || token.text == ")") {
      parentheses += token.text == "(" ? 1 : -1;
    } else if (parentheses != 0 || names_operator) {
      continue;
    } else if (token.text == "<") {
      ++angles;
      continue;
    } else if (token.text == ">" || token.text == ">>") {
      angles -= static_cast<int>(token.text.size());
    }
    if (is_outermost) {
      kept.push_back(token);
    }
  }
  // In an open parenthesis, a brace begins an argument.
  return parentheses == 0 ? kept : std::vector<Token>();
}

/// The words before a parenthesis, up to a constructor's initialisers.
std::vector<Token> functions_in(Tokens head) {
  std::vector<Token> names;
  for (size_t i = 1; i < head.size() && (names.empty() || head[i].text != ":"); ++i) {
    if (head[i].text == "(" && is_word(head[i - 1])) {
      names.push_back(head[i - 1]);
    }
  }
  return names;
}

/// The last word before the bases. Attributes and macros may come before it.
std::vector<Token> type_in(Tokens head) {
  const auto is_key = [](const Token& each) { return is_one_of(each.text, "struct class union"); };
  const auto key = std::ranges::find_if(head, is_key);
  const auto end = std::find_if(key, head.end(), [](const Token& each) {
    return is_one_of(each.text, ": final const noexcept override");
  });
  return end - key > 1 && is_word(end[-1]) ? std::vector{end[-1]} : std::vector<Token>();
}

std::vector<Token> defined_by(Tokens whole_head) {
  const std::vector<Token> head = outermost(whole_head);
  if (has(head, "= if else for while switch catch return case")) {
    return {};
  }
  const std::vector<Token> type = type_in(head);
  return type.empty() ? functions_in(head) : type;
}

class Scanner {
public:
  std::vector<Token> names_in(Tokens tokens) {
    size_t start = 0;
    for (size_t i = 0; i < tokens.size(); ++i) {
      if (is_one_of(tokens[i].text, "{ } ;")) {
        end_head(tokens.subspan(start, i - start), tokens[i].text);
        previous_end_ = tokens[i].text;
        start = i + 1;
      }
    }
    return names_;
  }

private:
  void end_head(Tokens head, std::string_view end) {
    if (end == "{") {
      const bool is_old_style = head.empty() && previous_end_ == ";";
      const std::vector<Token> found = defined_by(is_old_style ? old_style_head_ : head);
      names_.insert(names_.end(), found.begin(), found.end());
      old_style_head_ = {};
    } else if (end == ";" && previous_end_ == "}" && head.size() == 1 && is_word(head[0])) {
      names_.push_back(head[0]); // typedef struct { ... } name;
      old_style_head_ = {};
    } else if (end == ";" && has(head, ")")) {
      old_style_head_ = is_word(head.back()) ? head : Tokens(); // int f(a) int a; { ... }
    }
  }

  std::vector<Token> names_;
  Tokens old_style_head_;
  std::string_view previous_end_;
};

} // namespace

std::vector<Definition> definitions_in(std::string_view source) {
  std::vector<Token> tokens = lex(source);
  std::erase_if(tokens, [](const Token& each) {
    return each.is_in_directive || each.kind == Token::Kind::comment;
  });
  std::vector<Definition> definitions;
  const char* counted = source.data();
  int line = 1;
  for (const Token& name : Scanner().names_in(tokens)) {
    line += static_cast<int>(std::count(counted, name.text.data(), '\n'));
    counted = name.text.data();
    definitions.push_back({std::string(name.text), line});
  }
  return definitions;
}

std::string last_name(std::string_view qualified) {
  const std::vector<Token> tokens = outermost(lex(qualified));
  const auto last = std::find_if(tokens.rbegin(), tokens.rend(), is_word);
  return last == tokens.rend() ? "" : std::string(last->text);
}

} // namespace tacit::review
