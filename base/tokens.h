// C and C++ text taken apart by Clang's lexer, without preprocessing.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tacit::base {

struct Token {
  enum class Kind : uint8_t {
    word, ///< an identifier or a keyword
    literal,
    comment,
    other,
  };
  Kind kind;
  std::string_view text; ///< a part of the text that was lexed
  bool begins_directive; ///< the `#` of a preprocessing directive
  bool is_in_directive;  ///< from that `#` to the end of its line
};

std::vector<Token> lex(std::string_view text);

/// The spelling of each token that is not a comment.
std::vector<std::string> tokens_of(std::string_view text);

} // namespace tacit::base
