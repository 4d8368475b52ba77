#include "annotate/edits.h"

#include "base/error.h"
#include "base/text.h"
#include "base/tokens.h"

#include <algorithm>
#include <cassert>
#include <map>
#include <span>

namespace tacit::annotate {

using namespace base;

namespace {

constexpr std::string_view marker = "/* tacit: ";
constexpr std::string_view closing = "/* tacit: end */";
/// Ends an assert or an #include that was added by itself.
constexpr std::string_view line_marker = "/* tacit */";
constexpr std::string_view assert_opening = "/* tacit: assert */";
constexpr std::string_view blanks = " \t\r\n";
constexpr size_t none = std::string::npos;

using Tokens = std::span<const Token>;

size_t offset_of(const Token& token, std::string_view text) {
  return static_cast<size_t>(token.text.data() - text.data());
}

size_t end_of(const Token& token, std::string_view text) {
  return offset_of(token, text) + token.text.size();
}

/// The parenthesis that closes the one that `tokens` begins with, or null.
const Token* closing_parenthesis(Tokens tokens) {
  int depth = 0;
  for (const Token& token : tokens) {
    depth += token.text == "(" ? 1 : 0;
    depth -= token.text == ")" ? 1 : 0;
    if (depth == 0) {
      return token.text == ")" ? &token : nullptr;
    }
  }
  return nullptr;
}

std::string with_plain_returns(std::string_view text) {
  struct Change {
    size_t end;
    std::string_view replacement;
  };
  std::map<size_t, Change> changes; // a lambda's returns may lie within another's value
  const std::vector<Token> tokens = lex(text);
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    const Token* close = tokens[i].text == return_macro
                             ? closing_parenthesis(Tokens(tokens).subspan(i + 1))
                             : nullptr;
    if (close != nullptr) {
      const size_t value = end_of(tokens[i + 1], text);
      const bool has_value = value != offset_of(*close, text);
      changes[offset_of(tokens[i], text)] = {value, has_value ? "return " : "return"};
      changes[offset_of(*close, text)] = {end_of(*close, text), ""};
    }
  }
  std::string result;
  size_t done = 0;
  for (const auto& [begin, change] : changes) {
    result.append(text.substr(done, begin - done)).append(change.replacement);
    done = change.end;
  }
  return result.append(text.substr(done));
}

/// The assert or the directive that `tokens` ends with, if it does.
Tokens marked_line(Tokens tokens) {
  for (size_t first = tokens.size() - 1; first-- > 0;) {
    if (tokens[first].text == "assert"
            ? !tokens[first].is_in_directive
            : tokens[first].begins_directive && tokens[tokens.size() - 2].is_in_directive) {
      return tokens.subspan(first);
    }
    if (tokens[first].kind == Token::Kind::comment ||
        (first + 2 < tokens.size() && is_one_of(tokens[first].text, "; { }"))) {
      break;
    }
  }
  return {};
}

/// The blocks that `opening` marks, each with its markers.
std::vector<Tokens> blocks_in(Tokens tokens, std::string_view opening, std::string_view text) {
  const auto is_marker = [](const Token& each) { return each.text.starts_with(marker); };
  std::vector<Tokens> blocks;
  for (auto first = tokens.begin(); first != tokens.end(); ++first) {
    if (const Tokens line = first->text == line_marker && opening == assert_opening
                                ? marked_line({tokens.begin(), first + 1})
                                : Tokens();
        !line.empty()) {
      blocks.push_back(line);
    }
    if (first->text != opening) {
      continue;
    }
    const auto last = std::find_if(first + 1, tokens.end(), is_marker);
    if (last == tokens.end() || last->text != closing) {
      throw Error("{}: this block of annotations has lost its {}",
                  std::count(text.data(), first->text.data(), '\n') + 1, closing);
    }
    blocks.emplace_back(first, last + 1);
  }
  return blocks;
}

bool defines_return_macro(Tokens block) {
  return std::ranges::any_of(
      block, [](const Token& each) { return each.is_in_directive && each.text == return_macro; });
}

/// Removes each block with the line end before it or, at the start of the file, the one after it.
std::string without_blocks(std::string_view text, std::span<const Tokens> blocks,
                           std::string_view line_end) {
  std::string result;
  size_t done = 0;
  for (const Tokens block : blocks) {
    result += text.substr(done, offset_of(block.front(), text) - done);
    done = end_of(block.back(), text);
    const size_t before = result.rfind(line_end);
    result.resize(before == none ? 0 : before);
    done += before == none && text.substr(done).starts_with(line_end) ? line_end.size() : 0;
  }
  return result.append(text.substr(done));
}

/// Each #include that is under no condition, as a part of the text.
std::vector<std::string_view> plain_includes(std::string_view text) {
  std::vector<std::string_view> includes;
  const std::vector<Token> tokens = lex(text);
  int depth = 0;
  for (auto hash = tokens.begin(); tokens.end() - hash > 1; ++hash) {
    const std::string_view name = hash->begins_directive ? hash[1].text : "";
    depth += is_one_of(name, "if ifdef ifndef") ? 1 : 0;
    depth -= name == "endif" ? 1 : 0;
    if (name == "include" && depth == 0) {
      const auto end = std::find_if(hash + 1, tokens.end(), [](const Token& each) {
        return each.begins_directive || !each.is_in_directive;
      });
      includes.emplace_back(hash->text.begin(), end[-1].text.end());
    }
  }
  return includes;
}

} // namespace

Edits::Edits(std::string_view text, std::string_view style)
    : opening_(fmt::format("{}{} */", marker, style)),
      line_end_(text.find("\r\n") != none ? "\r\n" : "\n") {
  const std::vector<Token> tokens = lex(text);
  const std::vector<Tokens> blocks = blocks_in(tokens, opening_, text);
  clean_ = without_blocks(text, blocks, line_end_);
  if (std::ranges::any_of(blocks, defines_return_macro)) {
    clean_ = with_plain_returns(clean_);
  }
}

std::string Edits::indent_at(size_t offset) const {
  const size_t start = clean_.rfind('\n', offset) + 1;
  return clean_.substr(start, clean_.find_first_not_of(" \t", start) - start);
}

std::string Edits::indent_within(size_t body) const {
  const std::string outer = indent_at(body - 1);
  const size_t first = clean_.find_first_not_of(blanks, body);
  const std::string inner = indent_at(first);
  // The brace may end a signature's last line, which is indented further.
  const bool begins_a_line = clean_.find('\n', body) < first && clean_[first] != '}';
  return begins_a_line && !inner.empty() ? inner : outer + "  ";
}

void Edits::add_block(size_t offset, const std::string& indent, std::vector<AddedLine> lines,
                      bool is_at_line_start) {
  const bool stand_alone = std::ranges::all_of(lines, [](const AddedLine& each) {
    return each.text.starts_with("assert(") || each.text.starts_with("#include");
  });
  if (!stand_alone) {
    lines.insert(lines.begin(), {opening_});
    lines.push_back({std::string(closing)});
  }
  for (AddedLine& line : lines) {
    line.text += stand_alone ? fmt::format(" {}", line_marker) : "";
    line.text.insert(0, line.text.starts_with('#') ? "" : indent);
  }
  lines.insert(is_at_line_start ? lines.end() : lines.begin(), AddedLine{});
  edits_.push_back({offset, 0, std::move(lines)});
}

void Edits::add_in_body(size_t body, size_t offset, std::vector<AddedLine> lines) {
  add_block(offset, indent_within(body), std::move(lines), false);
}

void Edits::add_at_end(size_t body, size_t offset, std::vector<AddedLine> lines) {
  add_block(clean_.find_last_not_of(blanks, offset - 1) + 1, indent_within(body), std::move(lines),
            false);
}

void Edits::add_above(size_t offset, std::vector<AddedLine> lines) {
  const size_t before = clean_.rfind(line_end_, offset);
  add_block(before == none ? 0 : before, indent_at(offset), std::move(lines), before == none);
}

// Not at the very top, where macros may choose the C library's features, and not under a condition.
void Edits::add_includes() {
  const bool names_null = std::ranges::any_of(edits_, [](const Edit& edit) {
    return std::ranges::any_of(
        edit.lines, [](const AddedLine& line) { return line.text.find("NULL") != none; });
  });
  std::vector<AddedLine> lines;
  const std::vector<std::string_view> includes = plain_includes(clean_);
  if (std::ranges::none_of(includes, [](std::string_view each) {
        return each.find("<assert.h>") != none || each.find("<cassert>") != none;
      })) {
    lines.push_back({"#include <assert.h>"});
  }
  if (names_null && std::ranges::count(tokens_of(clean_), "NULL") == 0) {
    lines.push_back({"#include <stddef.h>"});
  }
  if (lines.empty()) {
    return;
  }
  const size_t offset =
      includes.empty() ? 0 : static_cast<size_t>(includes[0].end() - clean_.data());
  add_block(offset, "", std::move(lines), /*is_at_line_start=*/includes.empty());
}

void Edits::replace_return(size_t keyword, size_t end, const std::vector<size_t>& claims) {
  const size_t after = keyword + std::string_view("return").size();
  const size_t value = std::min(clean_.find_first_not_of(' ', after), end);
  edits_.push_back({keyword, value - keyword, {{std::string(return_macro) + "(", claims}}});
  edits_.push_back({end, 0, {{")"}}});
}

Edits::Result Edits::apply() const {
  std::vector<Edit> sorted = edits_;
  std::ranges::stable_sort(sorted, {}, &Edit::offset);
  Result result{.claims = {{}}};
  const auto add = [&](std::string_view text) {
    result.text += text;
    result.claims.resize(result.claims.size() +
                         static_cast<size_t>(std::ranges::count(text, '\n')));
  };
  size_t done = 0;
  for (const Edit& edit : sorted) {
    assert(done <= edit.offset && edit.offset + edit.removed <= clean_.size() &&
           "edits must lie within the text, and must not overlap");
    add(std::string_view(clean_).substr(done, edit.offset - done));
    for (const AddedLine& line : edit.lines) {
      add(&line == edit.lines.data() ? "" : line_end_);
      add(line.text);
      result.claims.back().insert(result.claims.back().end(), line.claims.begin(),
                                  line.claims.end());
    }
    done = edit.offset + edit.removed;
  }
  add(std::string_view(clean_).substr(done));
  return result;
}

} // namespace tacit::annotate
