#include "instrumenter/driver/pattern_forms.h"

#include "base/error.h"
#include "base/text.h"
#include "base/tokens.h"

#include <algorithm>
#include <string>
#include <vector>

namespace tacit::instrumenter {

using namespace base;

namespace {

namespace fs = std::filesystem;

constexpr std::string_view blanks = " \t";
constexpr std::string_view one_a_line = "give one pattern each time, and repeat the setting";
constexpr size_t none = std::string_view::npos;

/// A name that the glob matches, approximately: a letter replaces each wildcard and each pair of
/// brackets, which may also belong to a sequence or a lambda.
std::string example_of(std::string_view glob) {
  std::string example;
  for (size_t at = 0; at < glob.size(); ++at) {
    const size_t close = glob[at] == '[' ? glob.find(']', at) : none;
    if (close != none) {
      example += 'x';
      at = glob.substr(close).starts_with("]]") ? close + 1 : close; // as in [[:digit:]]
    } else if (glob[at] != '\\' || at + 1 == glob.size() ||
               std::isalnum(glob[at + 1] & 0xFF) != 0) {
      example += glob[at] == '*' || glob[at] == '?' ? 'x' : glob[at];
    }
  }
  return example;
}

/// Whether it consists only of names, with one of `joints` between each two.
bool is_chain(std::string_view text, std::string_view joints) {
  const std::vector<Token> tokens = lex(text);
  size_t size = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (i % 2 == 0 ? tokens[i].kind != Token::Kind::word : !is_one_of(tokens[i].text, joints)) {
      return false;
    }
    size += tokens[i].text.size();
  }
  return tokens.size() % 2 == 1 && size == text.size();
}

/// Without the parts of a function's name that may hold anything: a template's arguments and an
/// operator's sign. A wildcard may stand for either end of the arguments.
std::string plain_part_of(std::string_view name) {
  constexpr std::string_view keyword = "operator";
  const size_t sign = name.find(keyword);
  name = sign == none ? name : name.substr(0, sign + keyword.size());
  std::string plain;
  int depth = 0;
  for (const char c : name) {
    if (c == '>' && depth == 0 && !plain.ends_with('-')) {
      plain = "x";
    } else if (c == '<' || (c == '>' && depth > 0)) {
      depth += c == '<' ? 1 : -1;
    } else if (depth == 0 && c != '~' && (c != '#' || !plain.ends_with('x'))) {
      plain += c; // a destructor has a tilde, and a lambda may have a number
    }
  }
  return plain;
}

std::vector<std::string_view> pieces_of(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (size_t at = text.find_first_not_of(separators); at != none;) {
    const size_t end = text.find_first_of(separators, at);
    pieces.push_back(text.substr(at, end - at));
    at = text.find_first_not_of(separators, end);
  }
  return pieces;
}

/// Whether blanks separate several patterns, as in `a.c b.c`, rather than being part of a name such
/// as `third party`.
bool is_list_of_files(std::string_view pattern, const fs::path& folder) {
  const std::vector<std::string_view> pieces = pieces_of(pattern, blanks);
  const auto is_complete = [&](std::string_view piece) {
    std::error_code ignored;
    return piece.ends_with('/') || piece.ends_with("/*") || fs::exists(folder / piece, ignored) ||
           is_one_of(fs::path(piece).extension().native(), ".c .cc .cpp .cxx .h .hh .hpp");
  };
  return pieces.size() > 1 && is_complete(pieces[0]);
}

/// Whether what comes before the first wildcard is there in `folder`, with all its odd characters.
bool names_existing_file(std::string_view pattern, const fs::path& folder) {
  const size_t wildcard = pattern.find_first_of("*?[");
  const size_t end = wildcard == none ? pattern.size() : pattern.rfind('/', wildcard);
  std::error_code ignored;
  return end != none && pattern.find_first_of(" \t,;|{", end) == none &&
         fs::exists(folder / pattern.substr(0, end), ignored);
}

} // namespace

VariablePattern split_variable_pattern(std::string_view pattern) {
  const std::vector<std::string_view> words = pieces_of(pattern, blanks);
  if (words.size() < 3 || words[1] != "in") {
    return {.path = trim(pattern), .function = "*"};
  }
  return {.path = words[0], .function = trim(pattern.substr(words[2].data() - pattern.data()))};
}

void check_variable_pattern(std::string_view pattern) {
  const auto [path, function] = split_variable_pattern(pattern);
  if (!is_chain(example_of(path), ". -> ::")) {
    throw Error("no variable can be named {}; write it like password, user->key, *_token or "
                "'return in read_key'; {}",
                quote(path), one_a_line);
  }
  check_function_pattern(function);
}

void check_function_pattern(std::string_view pattern) {
  if (!is_chain(plain_part_of(example_of(pattern)), "::")) {
    throw Error("no function can be named {}; write it like login, Vault::open or test_*, "
                "without parameters; {}",
                quote(pattern), one_a_line);
  }
}

void check_file_pattern(std::string_view pattern, const fs::path& folder) {
  const std::string_view rest = pattern.starts_with("./") ? pattern.substr(2) : pattern;
  const auto is_relative = [](std::string_view step) { return is_one_of(step, ". .. ~"); };
  if (rest.empty() || rest.find("//") != none ||
      std::ranges::any_of(split(rest, '/'), is_relative)) {
    throw Error("no file can be named {}; patterns are held against real paths, which have no "
                "'.', '..', '~' or '//'",
                quote(pattern));
  }
  if (names_existing_file(pattern, folder)) {
    return;
  }
  for (size_t at = 0; at < pattern.size(); ++at) {
    const bool is_escape = pattern[at] == '\\';
    at += is_escape ? 1 : 0;
    if (is_escape && (at == pattern.size() || pattern[at] == '*' || pattern[at] == '_' ||
                      std::isalnum(pattern[at] & 0xFF) != 0)) {
      throw Error("no file can be named {}; folders are parted by '/'", quote(pattern));
    }
    const bool parts_list = is_one_of(pattern.substr(at, 1), ", ; |") ||
                            (pattern[at] == ' ' && is_list_of_files(pattern, folder));
    if (parts_list && !is_escape) {
      throw Error("{} looks like a list; {}, or put a backslash before a name's own {}",
                  quote(pattern), one_a_line, quote(pattern.substr(at, 1), '\''));
    }
  }
}

} // namespace tacit::instrumenter
