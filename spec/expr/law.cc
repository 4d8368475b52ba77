#include "spec/expr/law.h"

#include "base/limits.h"
#include "base/text.h"
#include "spec/expr/parser.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace tacit::spec {
namespace {

using TermKind = LawTerm::Kind;
using Role = LawPart::Role;

constexpr base::Limit law_terms_limit{200, "terms in a law"};

struct LawOperator {
  std::string_view sign;
  int precedence;
};
constexpr int law_comparison = 3;
constexpr int law_prefix = 7;
constexpr int law_postfix = 8;
/// An operator comes before those that are a prefix of it.
constexpr auto law_operators = std::to_array<LawOperator>({{"||", 1},
                                                           {"&&", 2},
                                                           {"==", law_comparison},
                                                           {"!=", law_comparison},
                                                           {"<=", law_comparison},
                                                           {">=", law_comparison},
                                                           {"<", law_comparison},
                                                           {">", law_comparison},
                                                           {"|", 4},
                                                           {"+", 5},
                                                           {"-", 5},
                                                           {"*", 6}});
/// By the role of the part before them.
constexpr std::array<std::string_view, 4> role_signs{"; ", " ==> ", " <=> ", ""};

bool continues_name(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

/// How much of the text is words with `::` between them.
size_t plain_name_size(std::string_view text) {
  size_t size = 0;
  for (size_t at = 0; at < text.size() && continues_name(text[at]) &&
                      std::isdigit(static_cast<unsigned char>(text[at])) == 0;
       at = text.substr(size).starts_with("::") ? size + 2 : text.size()) {
    size = std::find_if_not(text.begin() + at, text.end(), continues_name) - text.begin();
  }
  return size;
}

class LawParser {
public:
  explicit LawParser(std::string_view text) : text_(text) {}

  Law whole() {
    Law law;
    if (sees("for") && !continues_name(text_[std::min(at_ + 3, text_.size() - 1)])) {
      at_ += 3;
      law.declarations = declarations();
    }
    do {
      law.parts.push_back(part());
      if (std::ranges::count(law.parts, Role::left_side, &LawPart::role) > 1) {
        fail("a law has at most one '<=>'");
      }
    } while (law.parts.back().role != Role::last);
    return law;
  }

private:
  [[noreturn]] void fail(const std::string& cause) const { throw ExprError(at_, cause); }

  [[noreturn]] void fail_to_find(std::string_view wanted) {
    constexpr size_t shown = 12;
    fail(fmt::format("expected {}, but found {}", wanted,
                     at_end() ? "the end of the line"
                              : base::quote(text_.substr(at_, shown), '\'')));
  }

  bool at_end() {
    at_ = std::min(text_.find_first_not_of(" \t", at_), text_.size());
    return at_ == text_.size();
  }

  bool sees(std::string_view sign) { return !at_end() && text_.substr(at_).starts_with(sign); }

  bool accept(std::string_view sign) {
    const bool is_seen = sees(sign);
    at_ += is_seen ? sign.size() : 0;
    return is_seen;
  }

  void expect(std::string_view sign) {
    if (!accept(sign)) {
      fail_to_find(base::quote(sign, '\''));
    }
  }

  /// Up to the next `,` or `:` that is no part of a type.
  std::string_view declaration_text() {
    const size_t begin = at_;
    for (int depth = 0; at_ < text_.size(); ++at_) {
      const char next = text_[at_];
      if (text_.substr(at_).starts_with("::")) {
        ++at_;
      } else if (depth == 0 && (next == ',' || next == ':')) {
        break;
      }
      depth += next == '<' ? 1 : next == '>' ? -1 : 0;
    }
    return base::trim(text_.substr(begin, at_ - begin));
  }

  std::vector<Law::Declaration> declarations() {
    std::vector<Law::Declaration> all;
    do {
      count_term();
      const std::string_view text = declaration_text();
      const size_t name =
          text.rend() - std::find_if_not(text.rbegin(), text.rend(), continues_name);
      if (name == 0 || plain_name_size(text.substr(name)) == 0 || text != base::printable(text) ||
          text.find_first_of("#\"'`") != std::string_view::npos) {
        fail("'for' takes a type and a name for each variable, and then ':'");
      }
      all.push_back(
          {std::string(base::trim(text.substr(0, name))), std::string(text.substr(name))});
    } while (accept(","));
    expect(":");
    return all;
  }

  LawPart part() {
    LawPart part{binary(0)};
    if (part.term.kind == TermKind::name && !sees("==>") && accept("=")) {
      part.name = part.term.text;
      part.term = binary(0);
      expect(";");
      part.role = Role::step;
    } else if (accept(";")) {
      part.role = Role::step;
    } else if (accept("==>")) {
      part.role = Role::premise;
    } else if (accept("<=>")) {
      part.role = Role::left_side;
    } else if (!at_end()) {
      fail_to_find(sees("=") ? "'==' to compare" : "an operator");
    }
    return part;
  }

  /// This also bounds the depth.
  void count_term() {
    if (++terms_ > law_terms_limit.most) {
      fail(fmt::format("the law is too long: tacit's limit is {} terms", law_terms_limit.most));
    }
  }

  LawTerm binary(int least_precedence) {
    LawTerm left = unary();
    for (bool has_compared = false; !sees("==>") && !sees("<=>");) {
      const auto* found = std::ranges::find_if(
          law_operators, [this](const LawOperator& each) { return sees(each.sign); });
      if (found == law_operators.end() || found->precedence < least_precedence) {
        break;
      }
      if (std::exchange(has_compared, found->precedence == law_comparison) && has_compared) {
        fail("a chain of comparisons needs '&&'");
      }
      LawTerm joined{.kind = TermKind::binary, .text = std::string(found->sign), .offset = at_};
      at_ += found->sign.size();
      joined.operands.push_back(std::move(left));
      joined.operands.push_back(binary(found->precedence + 1));
      left = std::move(joined);
    }
    return left;
  }

  LawTerm unary() {
    count_term();
    if (sees("!") || sees("-")) {
      LawTerm term{.kind = TermKind::unary, .text = {text_[at_]}, .offset = at_};
      ++at_;
      term.operands.push_back(unary());
      return term;
    }
    LawTerm term = primary();
    while (sees(".") || sees("->") || sees("[")) {
      count_term();
      term = member_of(std::move(term));
    }
    return term;
  }

  LawTerm member_of(LawTerm object) {
    LawTerm member{.kind = TermKind::method, .text = std::string(subscript_name), .offset = at_};
    member.operands.push_back(std::move(object));
    if (accept("[")) {
      member.operands.push_back(binary(0));
      expect("]");
      return member;
    }
    member.has_arrow = !accept(".") && accept("->");
    member.text = name();
    if (accept("(")) {
      add_arguments(member);
    } else {
      member.kind = TermKind::field;
    }
    return member;
  }

  void add_arguments(LawTerm& call) {
    for (bool is_first = true; !accept(")"); is_first = false) {
      if (!is_first && !accept(",")) {
        fail_to_find("',' or ')'");
      }
      call.operands.push_back(binary(0));
    }
  }

  std::string name() {
    if (sees("`")) {
      return parse_quoted(text_, at_);
    }
    const std::string_view word = text_.substr(at_, plain_name_size(text_.substr(at_)));
    if (word.empty()) {
      fail_to_find("a name or a value");
    }
    at_ += word.size();
    return std::string(word);
  }

  std::string digits() {
    const std::string_view rest = text_.substr(at_);
    const bool is_hex = rest.starts_with("0x");
    uint64_t integer = 0;
    double real = 0;
    const auto [end, error] = is_hex ? std::from_chars(rest.begin() + 2, rest.end(), integer, 16)
                                     : std::from_chars(rest.begin(), rest.end(), real);
    if (error != std::errc()) {
      fail("this is no number, or is out of range");
    }
    at_ += static_cast<size_t>(end - rest.begin());
    return {rest.begin(), end};
  }

  LawTerm primary() {
    if (accept("(")) {
      LawTerm inner = binary(0);
      expect(")");
      return inner;
    }
    LawTerm term{.offset = at_};
    if (sees("\"")) {
      term.kind = TermKind::text;
      term.text = parse_quoted(text_, at_);
    } else if (!at_end() && std::isdigit(static_cast<unsigned char>(text_[at_])) != 0) {
      term.kind = TermKind::number;
      term.text = digits();
    } else if (term.text = name(); accept("(")) {
      term.kind = TermKind::call;
      add_arguments(term);
    } else if (term.text == "_") {
      term.kind = TermKind::blank;
    }
    return term;
  }

  std::string_view text_;
  size_t at_ = 0;
  size_t terms_ = 0;
};

int precedence_of(const LawTerm& term) {
  switch (term.kind) {
  case TermKind::binary:
    return std::ranges::find(law_operators, term.text, &LawOperator::sign)->precedence;
  case TermKind::unary:
  case TermKind::number: // a `.` after it would read as a part of it
    return law_prefix;
  default:
    return law_postfix;
  }
}

std::string print_within(const LawTerm& term, int least_precedence) {
  return precedence_of(term) < least_precedence ? "(" + print(term) + ")" : print(term);
}

std::string print_arguments(std::span<const LawTerm> arguments) {
  std::vector<std::string> texts;
  for (const LawTerm& each : arguments) {
    texts.push_back(print(each));
  }
  return "(" + base::join(texts, ", ") + ")";
}

std::string print_member(const LawTerm& term) {
  const std::string object = print_within(term.operands[0], law_postfix);
  if (term.text == subscript_name && term.operands.size() == 2) {
    return object + "[" + print(term.operands[1]) + "]";
  }
  return object + (term.has_arrow ? "->" : ".") + law_name(term.text) +
         (term.kind == TermKind::field ? "" : print_arguments(std::span(term.operands).subspan(1)));
}

} // namespace

Law parse_law(std::string_view text) {
  return LawParser(text).whole();
}

std::string law_name(std::string_view name) {
  const bool is_plain = !name.empty() && plain_name_size(name) == name.size() &&
                        name.substr(0, name.find(':')) != "for";
  return is_plain ? std::string(name) : base::quote(name, '`');
}

std::string print(const LawTerm& term) {
  const int precedence = precedence_of(term);
  switch (term.kind) {
  case TermKind::name:
    return law_name(term.text);
  case TermKind::text:
    return base::quote(term.text);
  case TermKind::call:
    return law_name(term.text) + print_arguments(term.operands);
  case TermKind::method:
  case TermKind::field:
    return print_member(term);
  case TermKind::unary:
    return term.text + print_within(term.operands[0], precedence);
  case TermKind::binary:
    return fmt::format(
        "{} {} {}",
        print_within(term.operands[0], precedence + (precedence == law_comparison ? 1 : 0)),
        term.text, print_within(term.operands[1], precedence + 1));
  default:
    return term.text;
  }
}

std::string print(const Law& law) {
  std::vector<std::string> declarations;
  declarations.reserve(law.declarations.size());
  for (const auto& [type, name] : law.declarations) {
    declarations.push_back(type + (type.ends_with('*') ? "" : " ") + name);
  }
  std::string text = declarations.empty() ? "" : "for " + base::join(declarations, ", ") + ": ";
  for (const LawPart& part : law.parts) {
    text += part.name.empty() ? "" : law_name(part.name) + " = ";
    text += print(part.term);
    text += role_signs.at(static_cast<size_t>(part.role));
  }
  return text;
}

} // namespace tacit::spec
