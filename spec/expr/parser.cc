// Precedence climbing over C's operators. A path such as `r->items[].key` is one variable's name,
// so postfix operators extend a name, and only a subscript makes a node of its own.
#include "spec/expr/parser.h"

#include "base/limits.h"
#include "base/text.h"
#include "spec/expr/call_forms.h"
#include "spec/expr/syntax.h"
#include "trace/model/measures.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace tacit::spec {

using namespace trace;
using namespace base;

namespace {

constexpr Limit nesting_limit{200, "levels of nesting"};
constexpr Limit variable_path_limit{4096, "bytes in a variable's name"};

using Move = Path::Move;

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool is_word_char(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$';
}

/// The variable that a path names: the expression itself, or what it subscripts.
const Node* path_of(const Expr& expr) {
  const Expr& inner = expr->op == Op::element ? expr->operands[0] : expr;
  return inner->op == Op::variable ? inner.get() : nullptr;
}

Expr with_path(const Expr& expr, const Path& longer) {
  Node path = *path_of(expr);
  if (longer.text().size() > variable_path_limit.most) {
    throw ExprError(path.offset, fmt::format("the name is too long: tacit's limit is {} bytes",
                                             variable_path_limit.most));
  }
  path.path = longer;
  if (expr->op == Op::variable) {
    return make(path);
  }
  return make(
      {.op = Op::element, .operands = {make(path), expr->operands[1]}, .offset = expr->offset});
}

class Parser {
public:
  explicit Parser(std::string_view text) : text_(text) {}

  Expr whole() {
    Expr expr = binary(0);
    if (peek() != '\0' || at_ < text_.size()) {
      fail(peek() == '=' ? "'=' is not an operator; write '==' to compare"
                         : "expected an operator, but found " + next_text());
    }
    return expr;
  }

  Expr modified() {
    std::vector<Expr> variables;
    for (bool more = trim(text_) != "nothing"; more; more = accept(",")) {
      variables.push_back(unary());
    }
    if (!variables.empty() && peek() != '\0') {
      fail("expected ',', but found " + next_text());
    }
    return make(Op::modifies, variables);
  }

private:
  [[noreturn]] void fail(const std::string& cause) const { throw ExprError(at_, cause); }

  std::string next_text() {
    constexpr size_t most = 12;
    return peek() == '\0' ? "the end of the line" : quote(text_.substr(at_, most), '\'');
  }

  char peek() {
    at_ = std::min(text_.find_first_not_of(" \t", at_), text_.size());
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  bool sees(std::string_view token) {
    peek();
    const size_t end = at_ + token.size();
    return text_.substr(at_).starts_with(token) &&
           !(is_word_char(token.back()) && end < text_.size() && is_word_char(text_[end]));
  }

  bool accept(std::string_view token) {
    const bool seen = sees(token);
    at_ += seen ? token.size() : 0;
    return seen;
  }

  void expect(std::string_view token) {
    if (!accept(token)) {
      fail(fmt::format("expected '{}', but found {}", token, next_text()));
    }
  }

  void go_deeper() {
    if (++depth_ > nesting_limit.most) {
      fail(fmt::format("the expression is nested too deeply: tacit's limit is {} levels",
                       nesting_limit.most));
    }
  }

  Expr binary(int least_precedence) {
    const size_t outer_depth = depth_;
    Expr left = unary();
    // `0 <= n <= cap` is read as people mean it, and not as C would.
    Expr middle;
    int chain_precedence = 0;
    for (;;) {
      const auto* found =
          std::ranges::find_if(operators, [this](const Operator& each) { return sees(each.text); });
      if (found == operators.end() || found->precedence < least_precedence ||
          found->precedence == unary_precedence) {
        depth_ = outer_depth;
        return left;
      }
      const size_t offset = std::exchange(at_, at_ + found->text.size());
      go_deeper();
      Expr right = binary(found->precedence + (found->op == Op::implies ? 0 : 1));
      const bool compares = is_comparison(found->op) || found->op == Op::member;
      if (compares && found->precedence == chain_precedence) {
        const Expr link = make({.op = found->op, .operands = {middle, right}, .offset = offset});
        left = make({.op = Op::logical_and, .operands = {left, link}, .offset = offset});
        require_flat(middle, offset);
      } else {
        left = make({.op = found->op, .operands = {left, right}, .offset = offset});
      }
      middle = right;
      chain_precedence = is_comparison(found->op) ? found->precedence : 0;
    }
  }

  /// A chain of comparisons holds its middle twice, so nested chains would double in size at each
  /// level.
  static void require_flat(const Expr& middle, size_t offset) {
    if (has_op(middle, Op::logical_and)) {
      throw ExprError(offset, "this chain of comparisons needs parentheses, or '&&'");
    }
  }

  Expr unary() {
    go_deeper();
    peek();
    const size_t offset = at_;
    if (accept("*")) {
      const Expr pointer = unary();
      if (pointer->op != Op::variable) {
        throw ExprError(offset, "'*' takes a variable");
      }
      return with_path(pointer, pointer->path.then(Move::target));
    }
    for (const Operator& each : operators) {
      if (each.precedence == unary_precedence && accept(each.text)) {
        const Expr operand = unary();
        if (each.op == Op::negate && operand->spelling.empty() &&
            (operand->op == Op::integer || operand->op == Op::real)) {
          return operand->op == Op::real ? real(-operand->real) : integer(-operand->integer);
        }
        return make({.op = each.op, .operands = {operand}, .offset = offset});
      }
    }
    return postfix(primary());
  }

  std::string word() {
    peek();
    const size_t begin = at_;
    while (at_ < text_.size() &&
           (is_word_char(text_[at_]) || text_.substr(at_).starts_with("::"))) {
      at_ += text_[at_] == ':' ? 2 : 1;
    }
    if (at_ == begin) {
      fail("expected a name or a value, but found " + next_text());
    }
    return std::string(text_.substr(begin, at_ - begin));
  }

  /// The next postfix operator, if it is one that extends a path.
  std::optional<Path::Step> next_step(const Path& path) {
    if (accept("[]")) {
      return {{Move::elements}};
    }
    if (accept("[->")) {
      const std::string link = word();
      expect("]");
      return {{Move::chain, link}};
    }
    if (path.has(Move::elements) && !path.ends_with(Move::elements) && accept("[0]")) {
      return {{Move::first}};
    }
    const bool is_arrow = accept("->");
    if (!is_arrow && !accept(".")) {
      return std::nullopt;
    }
    const std::string field = word();
    return {{is_arrow ? Move::arrow : Move::field, field + (accept("()") ? "()" : "")}};
  }

  Expr postfix(Expr expr) {
    for (;;) {
      const Node* named = path_of(expr);
      if (const auto step = named == nullptr ? std::nullopt : next_step(named->path)) {
        const Path owner = expr->op == Op::element ? named->path.contents() : named->path;
        expr = with_path(expr, owner.then(step->move, step->name));
      } else if (accept("[")) {
        go_deeper();
        Node node{.op = Op::element, .operands = {expr, binary(0)}, .offset = expr->offset};
        if (accept(":")) {
          node.op = Op::slice;
          node.operands.push_back(binary(0));
        }
        expect("]");
        expr = make(std::move(node));
      } else {
        return expr;
      }
    }
  }

  std::vector<Expr> operands_until(std::string_view closing) {
    std::vector<Expr> operands;
    while (!accept(closing)) {
      if (!operands.empty() && !accept(",")) {
        expect(closing);
      }
      operands.push_back(binary(0));
    }
    return operands;
  }

  Expr number() {
    const std::string_view rest = text_.substr(at_);
    const bool is_hex = rest.starts_with("0x") || rest.starts_with("0X");
    const size_t end = std::min(
        rest.find_first_not_of(is_hex ? "0123456789abcdefABCDEF" : "0123456789", is_hex ? 2 : 0),
        rest.size());
    if (!is_hex && end < rest.size() &&
        (rest[end] == '.' || rest[end] == 'e' || rest[end] == 'E')) {
      double value = 0;
      const auto [stop, error] = std::from_chars(rest.begin(), rest.end(), value);
      if (error != std::errc()) {
        fail("the number is out of range");
      }
      at_ += static_cast<size_t>(stop - rest.begin());
      return real(value);
    }
    Wide value = 0;
    for (const char digit : rest.substr(0, end).substr(is_hex ? 2 : 0)) {
      if (value >> 120 != 0) {
        fail("the number is too large");
      }
      value = value * (is_hex ? 16 : 10) +
              (is_digit(digit) ? digit - '0' : std::tolower(digit) - 'a' + 10);
    }
    at_ += end;
    return integer(value);
  }

  Expr quoted() {
    const size_t offset = at_;
    const char mark = text_[at_];
    const std::string text = parse_quoted(text_, at_);
    if (mark == '`') {
      return make({.op = Op::variable,
                   .path = Path::parse(text),
                   .spelling = std::string(exact_name),
                   .offset = offset});
    }
    std::vector<int64_t> bytes;
    for (const char c : text) {
      bytes.push_back(static_cast<unsigned char>(c));
    }
    if (mark == '\'' && bytes.size() != 1) {
      throw ExprError(offset, "single quotes hold one character");
    }
    return mark == '"' ? list(bytes, true) : integer(bytes[0], quote(text, '\''));
  }

  Expr list_literal() {
    std::vector<int64_t> elements;
    for (const Expr& element : operands_until("]")) {
      if (element->op != Op::integer ||
          element->integer != static_cast<int64_t>(element->integer)) {
        fail("a list holds signed 64-bit integers");
      }
      elements.push_back(static_cast<int64_t>(element->integer));
    }
    return list(elements, false);
  }

  /// A measure of links is one variable, whose name includes the names of the links.
  static Expr measure(const MeasureForm& form, const std::vector<Expr>& links, size_t offset) {
    if (links.size() < form.least_links || links.size() > form.most_links) {
      throw ExprError(offset, fmt::format("{}() cannot take {}", form.name,
                                          count_of(links.size(), "argument")));
    }
    MeasureName name{form.measure};
    for (const Expr& link : links) {
      const bool is_element = link->op == Op::element && link->operands[1]->op == Op::integer;
      const Node* named = is_element || link->op == Op::variable ? path_of(link) : nullptr;
      if (named == nullptr || named->original || measure_in(named->path)) {
        throw ExprError(offset, fmt::format("{}() takes the names of links", form.name));
      }
      name.links.push_back(
          is_element ? named->path.contents().text_at(to_string(link->operands[1]->integer))
                     : named->path.text());
    }
    return make({.op = Op::variable, .path = name.path(), .offset = offset});
  }

  Expr call(const std::string& name, size_t offset) {
    std::vector<Expr> operands = operands_until(")");
    if (name == "orig" && operands.size() == 1) {
      return change_variables(operands[0], [](Node& variable) { variable.original = true; });
    }
    if (name == "index" && operands.empty()) {
      return make({.op = Op::position, .spelling = "index()", .offset = offset});
    }
    if (name == "distance" && operands.size() == 2) {
      return make({.op = Op::variable,
                   .path = Path::distance(operands[0]->path, operands[1]->path),
                   .offset = offset});
    }
    if (const MeasureForm* form = measure_form(name)) {
      return measure(*form, operands, offset);
    }
    if (Expr form = parse_call_form(name, operands, offset)) {
      return form;
    }
    const auto* form = std::ranges::find(named_forms, name, &NamedForm::name);
    if (form == named_forms.end() && name != "orig" && name != "distance") {
      throw ExprError(offset, "there is no function " + quote(name, '\''));
    }
    if (form == named_forms.end() || operands.size() < form->least_operands ||
        operands.size() > form->most_operands) {
      throw ExprError(
          offset, fmt::format("{}() cannot take {}", name, count_of(operands.size(), "argument")));
    }
    return make({.op = form->op, .operands = std::move(operands), .offset = offset});
  }

  Expr primary() {
    const char first = peek();
    const size_t offset = at_;
    if (is_digit(first)) {
      return number();
    }
    if (first == '"' || first == '\'' || first == '`') {
      return quoted();
    }
    if (accept("(")) {
      Expr inner = binary(0);
      expect(")");
      return inner;
    }
    if (accept("[")) {
      return list_literal();
    }
    if (accept("{")) {
      if (sees("}")) {
        fail("a set needs at least one value");
      }
      return make({.op = Op::set, .operands = operands_until("}"), .offset = offset});
    }
    const std::string name = word();
    if (accept("(")) {
      return call(name, offset);
    }
    if (is_one_of(name, "NULL nullptr false true")) {
      return integer(name == "true" ? 1 : 0, name);
    }
    return name == "INFINITY"
               ? real(HUGE_VAL)
               : make({.op = Op::variable, .path = Path::named(name), .offset = offset});
  }

  std::string_view text_;
  size_t at_ = 0;
  size_t depth_ = 0;
};

} // namespace

std::string parse_quoted(std::string_view text, size_t& offset) {
  const char mark = text[offset];
  std::string result;
  for (size_t at = offset + 1; at < text.size(); ++at) {
    if (text[at] == mark) {
      offset = at + 1;
      return result;
    }
    if (text[at] != '\\' || at + 1 == text.size()) {
      result += text[at];
      continue;
    }
    const std::string_view escape = text.substr(++at, 3);
    unsigned code = 0;
    if (const char* end = std::from_chars(escape.begin(), escape.end(), code, 8).ptr;
        end != escape.begin()) {
      result += static_cast<char>(code);
      at += static_cast<size_t>(end - escape.begin()) - 1;
    } else {
      result += escape[0] == 'n'   ? '\n'
                : escape[0] == 't' ? '\t'
                : escape[0] == 'r' ? '\r'
                                   : escape[0];
    }
  }
  throw ExprError(offset, fmt::format("the closing {} is missing", mark));
}

Expr parse_expr(std::string_view text) {
  return Parser(text).whole();
}

Expr try_parse(std::string_view text) {
  try {
    return parse_expr(text);
  } catch (const ExprError&) {
    return nullptr;
  }
}

Expr parse_modifies(std::string_view text) {
  return Parser(text).modified();
}

} // namespace tacit::spec
