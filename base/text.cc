#include "base/text.h"

#include <fmt/ranges.h>
#include <llvm/Support/ConvertUTF.h>
#include <xxhash.h>

namespace tacit::base {
namespace {

/// The size of the printable UTF-8 character that `text` starts with, or 0.
size_t printable_size(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) {
    return lead >= ' ' && lead != 0x7F ? 1 : 0;
  }
  const auto* const begin = reinterpret_cast<const llvm::UTF8*>(text.data());
  const llvm::UTF8* end = begin;
  llvm::UTF32 code = 0;
  constexpr llvm::UTF32 first_after_controls = 0xA0;
  const bool is_valid = llvm::convertUTF8Sequence(&end, begin + text.size(), &code,
                                                  llvm::strictConversion) == llvm::conversionOK;
  return is_valid && code >= first_after_controls ? end - begin : 0;
}

std::string escape(std::string_view text, std::string_view special) {
  std::string result;
  while (!text.empty()) {
    const size_t size = printable_size(text);
    if (special.find(text[0]) != std::string_view::npos) {
      result += '\\';
      result += text[0];
    } else if (size != 0) {
      result += text.substr(0, size);
    } else if (text[0] == '\n' || text[0] == '\t' || text[0] == '\r') {
      result += text[0] == '\n' ? "\\n" : text[0] == '\t' ? "\\t" : "\\r";
    } else {
      result += fmt::format("\\{:03o}", static_cast<unsigned char>(text[0]));
    }
    text.remove_prefix(size == 0 ? 1 : size);
  }
  return result;
}

} // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const size_t first = text.find_first_not_of(blanks);
  return first == std::string_view::npos
             ? text.substr(0, 0)
             : text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = text.find(separator); end != std::string_view::npos;
       end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

bool is_one_of(std::string_view word, std::string_view words) {
  for (size_t at = words.find(word); !word.empty() && at != std::string_view::npos;
       at = words.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' ')) {
      return word.find(' ') == std::string_view::npos;
    }
  }
  return false;
}

bool is_near_miss(std::string_view a, std::string_view b) {
  const size_t longest = std::max(a.size(), b.size());
  while (!a.empty() && !b.empty() && a.front() == b.front()) {
    a.remove_prefix(1);
    b.remove_prefix(1);
  }
  while (!a.empty() && !b.empty() && a.back() == b.back()) {
    a.remove_suffix(1);
    b.remove_suffix(1);
  }
  const bool swapped = a.size() == 2 && b.size() == 2 && a[0] == b[1] && a[1] == b[0];
  return longest > 2 && ((a.size() <= 1 && b.size() <= 1) || swapped);
}

std::string quote(std::string_view text, char quote) {
  return quote + escape(text, std::string{quote, '\\'}) + quote;
}

std::string printable(std::string_view text) {
  return escape(text, "");
}

std::string valid_utf8(std::string_view text) {
  const auto* begin = reinterpret_cast<const llvm::UTF8*>(text.data());
  return llvm::isLegalUTF8String(&begin, begin + text.size()) != 0 ? std::string(text)
                                                                   : printable(text);
}

std::string with_commas(uint64_t count) {
  std::string digits = std::to_string(count);
  for (size_t at = digits.size(); at > 3; at -= 3) {
    digits.insert(at - 3, ",");
  }
  return digits;
}

std::string count_of(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

uint64_t hash_text(std::string_view text, uint64_t seed) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

} // namespace tacit::base
