#include "benchmarks/daikon_lines.h"

#include "base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

namespace tacit {

using namespace base;

namespace {

using Sides = std::pair<std::string, std::string>;

std::optional<Sides> split_at(const std::string& line, std::string_view middle) {
  const size_t at = line.find(middle);
  return at == std::string::npos
             ? std::nullopt
             : std::optional(Sides{line.substr(0, at), line.substr(at + middle.size())});
}

std::string replaced(std::string text, std::string_view old, std::string_view now) {
  for (size_t at = text.find(old); at != std::string::npos; at = text.find(old, at + now.size())) {
    text.replace(at, old.size(), now);
  }
  return text;
}

/// `orig(a[post(i)])` is `orig(a[])[i]`.
std::string without_post(std::string line) {
  for (size_t post = line.find("[post("); post != std::string::npos; post = line.find("[post(")) {
    size_t close = post;
    for (int depth = 0; close == post || depth > 0; ++close) {
      depth += line[close] == '[' ? 1 : line[close] == ']' ? -1 : 0;
    }
    const size_t end = line.find(')', close);
    const std::string index = replaced(line.substr(post, close - post), "post(", "(");
    line = line.substr(0, post) + "[]" + line.substr(close, end + 1 - close) + index +
           line.substr(end + 1);
  }
  return line;
}

std::string sorted_by(const std::string& sequence, const std::string& order) {
  const std::string_view form = order.starts_with('<') ? "sorted" : "descending";
  return order.size() == 1 ? fmt::format("{0}({1}) && distinct({1})", form, sequence)
                           : fmt::format("{}({})", form, sequence);
}

std::string translate_relation(const std::string& line) {
  if (const auto sides = split_at(line, " % "); sides && sides->first.ends_with("-1")) {
    return "(" + sides->first + ") % " + sides->second;
  }
  if (const auto sides = split_at(line, " (mod ")) {
    const Sides equation = split_at(sides->first, " == ").value_or(Sides());
    return fmt::format("({} - {}) % ({} == 0", equation.first, equation.second, sides->second);
  }
  if (const auto sides = split_at(line, "**2")) {
    return sides->first + " * " + sides->first.substr(sides->first.rfind(' ') + 1) + sides->second;
  }
  return replaced(line, " one of ", " in ");
}

} // namespace

bool fixes_an_address(const std::string& line) {
  return line.find(" has only one value") != std::string::npos;
}

std::string kind_of_line(const std::string& line) {
  std::vector<std::string> words;
  for (const std::string_view word :
       split(std::string_view(line).substr(0, std::min(line.find(" {"), line.find(" ["))), ' ')) {
    const bool is_kept = is_one_of(
        word,
        "% elements one of in sorted by is a the reverse subsequence (elementwise) null contains");
    const bool is_sign = word.find_first_not_of("<>=!") == std::string_view::npos;
    const bool is_number = word.find_first_not_of("-0123456789") == std::string_view::npos;
    words.emplace_back(is_kept                                        ? word
                       : is_sign                                      ? "op"
                       : is_number                                    ? "c"
                       : word.find("size(") != std::string_view::npos ? "size"
                       : word.find("[]") != std::string_view::npos    ? "a[]"
                       : word.find('[') != std::string_view::npos     ? "a[i]"
                                                                      : "x");
  }
  return join(words, " ");
}

std::string translate_daikon_line(const std::string& written) {
  const bool has_text = written.find('"') != std::string::npos;
  const std::string line = has_text ? written : without_post(replaced(written, "null", "NULL"));
  if (const auto sides = split_at(line, " sorted by ")) {
    return sorted_by(sides->first, sides->second);
  }
  if (const auto sides = split_at(line, " is the reverse of ")) {
    return fmt::format("reversed({}, {})", sides->first, sides->second);
  }
  if (const auto sides = split_at(line, " is a subsequence of ")) {
    return fmt::format("subsequence({}, {})", sides->first, sides->second);
  }
  if (const auto sides = split_at(line, " is a power of 2")) {
    return fmt::format("power_of_two({})", sides->first);
  }
  if (const auto sides = split_at(line, " elements are equal")) {
    return fmt::format("sorted({0}) && descending({0})", sides->first);
  }
  if (const auto sides = split_at(line, " == [NULL]")) {
    return fmt::format("size({0}) == 1 && all({0} == NULL)", sides->first);
  }
  if (const auto sides = split_at(line, "[] - "); sides && line.ends_with(" == 0")) {
    return "all(" + line + ")";
  }
  if (const auto sides = split_at(line, " (elementwise)")) {
    return "all(" + sides->first + ")";
  }
  if (const auto sides = split_at(line, " elements ")) {
    return "all(" + translate_relation(sides->first + " " + sides->second) + ")";
  }
  return translate_relation(line);
}

} // namespace tacit
