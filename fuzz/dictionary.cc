#include "fuzz/dictionary.h"

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

#include <charconv>

namespace tacit::fuzz {

using namespace base;

namespace {

/// Takes the escape off the front of the text.
char take_escape(std::string_view& text) {
  constexpr size_t hex_length = 4;
  constexpr int hexadecimal = 16;
  const std::string_view escape = text.substr(0, text.starts_with("\\x") ? hex_length : 2);
  text.remove_prefix(escape.size());
  if (escape == "\\\\" || escape == "\\\"") {
    return escape[1];
  }
  unsigned char byte = 0;
  const char* end = escape.data() + escape.size();
  if (escape.size() != hex_length ||
      std::from_chars(escape.data() + 2, end, byte, hexadecimal).ptr != end) {
    throw Error(R"('{}' is no escape; there are \\, \" and \x with two hex digits)",
                printable(escape));
  }
  return static_cast<char>(byte);
}

/// As in libFuzzer, the word reaches from the line's first quote to its last.
std::string parse_entry(std::string_view line) {
  const size_t first = line.find('"');
  if (first >= line.size() - 1 || !line.ends_with('"')) {
    throw Error(R"(expected a word in double quotes at the end of the line, as in name="word")");
  }
  std::string word;
  for (std::string_view rest = line.substr(first + 1, line.size() - first - 2); !rest.empty();) {
    if (rest[0] == '\\') {
      word += take_escape(rest);
    } else {
      word += rest[0];
      rest.remove_prefix(1);
    }
  }
  return word;
}

} // namespace

std::vector<std::string> read_dictionary(const std::filesystem::path& path) {
  const std::string text = read_text_file(path);
  std::vector<std::string> words;
  for (size_t number = 0; const std::string_view whole : split(text, '\n')) {
    ++number;
    const std::string_view line = trim(whole);
    try {
      if (!line.empty() && !line.starts_with('#')) {
        words.push_back(parse_entry(line));
      }
    } catch (const Error& error) {
      throw Error("{}:{}: {}", path.string(), number, error.what());
    }
  }
  std::erase(words, "");
  if (words.empty()) {
    throw Error("{}: this dictionary has no words", path.string());
  }
  return words;
}

} // namespace tacit::fuzz
