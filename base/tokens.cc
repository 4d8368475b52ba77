#include "base/tokens.h"
#include "base/clang_versions.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>

namespace tacit::base {
namespace {

/// C++17, which lexes C too.
clang::LangOptions language() {
  clang::LangOptions options;
  options.CPlusPlus = 1;
  options.CPlusPlus11 = 1;
  options.CPlusPlus14 = 1;
  options.CPlusPlus17 = 1;
  options.LineComment = 1;
  allow_raw_strings(options);
  return options;
}

Token::Kind kind_of(const clang::Token& token) {
  if (token.is(clang::tok::raw_identifier)) {
    return Token::Kind::word;
  }
  if (token.is(clang::tok::comment)) {
    return Token::Kind::comment;
  }
  return token.isLiteral() ? Token::Kind::literal : Token::Kind::other;
}

} // namespace

std::vector<Token> lex(std::string_view text) {
  static const clang::LangOptions options = language();
  const std::string terminated(text); // the lexer stops at a NUL after the end
  const char* const begin = terminated.c_str();
  clang::Lexer lexer(clang::SourceLocation(), options, begin, begin, begin + text.size());
  lexer.SetCommentRetentionState(true);

  std::vector<Token> tokens;
  bool is_in_directive = false;
  bool line_has_code = false;
  clang::Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token)) {
    if (token.isAtStartOfLine()) {
      is_in_directive = false;
      line_has_code = false;
    }
    const bool begins_directive = token.is(clang::tok::hash) && !line_has_code;
    is_in_directive = is_in_directive || begins_directive;
    line_has_code = line_has_code || token.isNot(clang::tok::comment);
    const auto end = static_cast<size_t>(lexer.getBufferLocation() - begin);
    tokens.push_back({.kind = kind_of(token),
                      .text = text.substr(end - token.getLength(), token.getLength()),
                      .begins_directive = begins_directive,
                      .is_in_directive = is_in_directive});
  }
  return tokens;
}

std::vector<std::string> tokens_of(std::string_view text) {
  std::vector<std::string> spellings;
  for (const Token& token : lex(text)) {
    if (token.kind != Token::Kind::comment) {
      spellings.emplace_back(token.text);
    }
  }
  return spellings;
}

} // namespace tacit::base
