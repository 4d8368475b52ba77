#include "annotate/edits.h"

#include "base/error.h"
#include "base/text.h"

#include <algorithm>

namespace tacit::annotate {

using namespace base;

namespace {

constexpr std::string_view closing = "/* tacit: end */";
constexpr std::string_view blanks = " \t\r\n";
constexpr size_t none = std::string::npos;

/// The parenthesis that closes the one before `at`.
size_t closing_parenthesis(std::string_view text, size_t at) {
  for (int depth = 1; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    const bool is_separator =
        rest[0] == '\'' && std::isdigit(static_cast<unsigned char>(text[at - 1])) != 0;
    if (rest.starts_with("//") || rest.starts_with("/*")) {
      at =
          std::min(rest[1] == '/' ? text.find('\n', at) : text.find("*/", at + 2) + 1, text.size());
    } else if (rest[0] == '"' || (rest[0] == '\'' && !is_separator)) {
      for (++at; at < text.size() && text[at] != rest[0]; ++at) {
        at += text[at] == '\\' ? 1 : 0;
      }
    } else {
      depth += rest[0] == '(' ? 1 : rest[0] == ')' ? -1 : 0;
      if (depth == 0) {
        return at;
      }
    }
  }
  return none;
}

void restore_returns(std::string& text) {
  const std::string call = std::string(return_macro) + "(";
  for (size_t at = text.find(call); at != none; at = text.find(call, at + 1)) {
    if (const size_t close = closing_parenthesis(text, at + call.size()); close != none) {
      text.erase(close, 1);
      text.replace(at, call.size(), close == at + call.size() ? "return" : "return ");
    }
  }
}

} // namespace

Edits::Edits(std::string text, std::string style)
    : clean_(std::move(text)), opening_("/* tacit: " + std::move(style) + " */"),
      line_end_(clean_.find("\r\n") != none ? "\r\n" : "\n") {
  const bool has_asserts = opening_.find("assert") != none && clean_.find(opening_) != none;
  for (size_t at = clean_.find(opening_); at != none; at = clean_.find(opening_, at)) {
    const size_t end = clean_.find(closing, at);
    if (end == none || clean_.find("/* tacit: ", at + 1) != end) {
      throw Error("{}: this block of annotations has lost its {}",
                  std::count(clean_.data(), &clean_[at], '\n') + 1, closing);
    }
    // A block owns the line end before it or, at the start of the file, the one after it.
    const size_t before = clean_.rfind(line_end_, at);
    const size_t after = end + closing.size();
    at = before == none ? 0 : before;
    clean_.erase(
        at,
        after - at +
            (before == none && clean_.substr(after).starts_with(line_end_) ? line_end_.size() : 0));
  }
  if (has_asserts) {
    restore_returns(clean_);
  }
}

std::string Edits::indent_at(size_t offset) const {
  const size_t start = clean_.rfind('\n', offset) + 1;
  return clean_.substr(start, clean_.find_first_not_of(" \t", start) - start);
}

std::string Edits::indent_within(size_t body) const {
  const std::string outer = indent_at(body - 1);
  const std::string inner = indent_at(clean_.find_first_not_of(blanks, body));
  return inner.size() > outer.size() ? inner : outer + "  ";
}

void Edits::add_block(size_t offset, const std::string& indent, std::vector<AddedLine> lines,
                      bool is_at_line_start) {
  lines.insert(lines.begin(), {opening_});
  lines.push_back({std::string(closing)});
  for (AddedLine& line : lines) {
    line.text.insert(0, line.text.starts_with('#') ? "" : indent);
  }
  lines.insert(is_at_line_start ? lines.end() : lines.begin(), AddedLine{});
  edits_.push_back({offset, 0, std::move(lines)});
}

void Edits::add_after_brace(size_t offset, std::vector<AddedLine> lines) {
  add_block(offset, indent_within(offset), std::move(lines), false);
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
void Edits::add_include(std::vector<AddedLine> lines) {
  int depth = 0;
  for (const std::string_view line : split(clean_, '\n')) {
    const std::vector<std::string> tokens = tokens_of(line);
    const std::string directive = tokens.size() > 1 && tokens[0] == "#" ? tokens[1] : "";
    depth += directive.starts_with("if") ? 1 : directive == "endif" ? -1 : 0;
    if (directive == "include" && depth == 0 && line.find("/*") == none) {
      add_block(static_cast<size_t>(trim(line).end() - clean_.data()), "", std::move(lines), false);
      return;
    }
  }
  add_block(0, "", std::move(lines), true);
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
