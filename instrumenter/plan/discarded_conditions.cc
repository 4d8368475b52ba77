// Such a condition never reaches the AST, and may name what this build does not declare. So it is
// kept as tokens, and its macros are expanded here, where nothing that goes wrong is an error.
//
// A macro that ignores its first argument is an assertion if a system header defines it, or if the
// file somewhere gives it a comparison. That leaves out those that only log, lock or hush a
// warning.
#include "instrumenter/plan/discarded_conditions.h"

#include "base/text.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Decl.h>
#include <clang/AST/Stmt.h>
#include <clang/Lex/MacroArgs.h>
#include <clang/Lex/Preprocessor.h>

namespace tacit::instrumenter {

using namespace base;
using namespace clang;

namespace {

using Spellings = std::vector<std::string>;

constexpr size_t max_condition_tokens = 200;
constexpr int max_macro_depth = 8;

/// The arguments that begin after the `(` at `at`, which is left at their `)`.
std::vector<Spellings> macro_arguments(const Spellings& tokens, size_t& at) {
  std::vector<Spellings> arguments(1);
  for (int depth = 0; ++at < tokens.size() && (depth > 0 || tokens[at] != ")");) {
    depth += tokens[at] == "(" ? 1 : tokens[at] == ")" ? -1 : 0;
    if (depth == 0 && tokens[at] == ",") {
      arguments.emplace_back();
    } else {
      arguments.back().push_back(tokens[at]);
    }
  }
  return arguments;
}

Spellings macro_body(const MacroInfo& macro, std::span<const Spellings> arguments,
                     const Preprocessor& preprocessor) {
  Spellings body;
  for (const Token& token : macro.tokens()) {
    const int parameter = macro.getParameterNum(token.getIdentifierInfo());
    if (parameter >= 0 && parameter < std::ssize(arguments)) {
      llvm::append_range(body, arguments[static_cast<size_t>(parameter)]);
    } else {
      body.push_back(preprocessor.getSpelling(token));
    }
  }
  return body;
}

/// `#` and `##` stay as they are, and no spec can read them.
void expand_macros(const Spellings& tokens, Preprocessor& preprocessor, int depth, Spellings& out) {
  for (size_t at = 0; at < tokens.size() && out.size() <= max_condition_tokens; ++at) {
    const auto known = preprocessor.getIdentifierTable().find(tokens[at]);
    const MacroInfo* macro = known == preprocessor.getIdentifierTable().end()
                                 ? nullptr
                                 : preprocessor.getMacroInfo(known->second);
    const bool is_called = at + 1 < tokens.size() && tokens[at + 1] == "(";
    if (macro == nullptr || macro->isBuiltinMacro() || depth == max_macro_depth ||
        (macro->isFunctionLike() && !is_called)) {
      out.push_back(tokens[at]);
      continue;
    }
    const std::vector<Spellings> arguments =
        macro->isFunctionLike() ? macro_arguments(tokens, ++at) : std::vector<Spellings>();
    const Spellings body = macro_body(*macro, arguments, preprocessor);
    if (body.size() <= max_condition_tokens) {
      expand_macros(body, preprocessor, depth + 1, out);
    } else {
      out.emplace_back("#");
    }
  }
}

bool ignores_first_argument(const MacroInfo& macro) {
  return macro.getNumParams() > 0 && llvm::none_of(macro.tokens(), [&](const Token& token) {
           return token.getIdentifierInfo() == macro.params()[0];
         });
}

/// A comparison within a call's arguments is not what the macro was given.
bool is_a_comparison(const Spellings& tokens) {
  const auto compares = [](const std::string& each) {
    return is_one_of(each, "== != <= >= < > && ||");
  };
  const auto call = std::ranges::adjacent_find(tokens, [](const auto& name, const auto& next) {
    return std::isalpha(static_cast<unsigned char>(name[0])) != 0 && next == "(";
  });
  return std::any_of(tokens.begin(), call, compares) ||
         std::any_of(tokens.rbegin(), std::find(tokens.rbegin(), tokens.rend(), ")"), compares);
}

bool is_word(const std::string& token) {
  return std::isalnum(static_cast<unsigned char>(token[0])) != 0 || token[0] == '_';
}

/// How many tokens the cast at the start has, or 0.
size_t cast_size(std::span<const std::string> tokens) {
  if (is_one_of(tokens[0], "static_cast reinterpret_cast const_cast")) {
    return static_cast<size_t>(std::ranges::find(tokens, "(") - tokens.begin());
  }
  const auto close = std::find_if(tokens.begin() + 1, tokens.end(), [](const std::string& each) {
    return !is_word(each) && each != "*" && each != "::";
  });
  const bool has_operand = tokens[0] == "(" && close - tokens.begin() > 1 &&
                           tokens.end() - close > 1 && *close == ")" &&
                           (is_word(close[1]) || close[1] == "(" || close[1][0] == '\'');
  return has_operand ? static_cast<size_t>(close - tokens.begin()) + 1 : 0;
}

/// Without a suffix, and not in octal.
std::string plain_number(StringRef token) {
  uint64_t value = 0;
  return token.rtrim("uUlL").getAsInteger(0, value) ? token.rtrim("fF").str()
                                                    : std::to_string(value);
}

bool begins_with(std::span<const std::string> tokens, std::initializer_list<StringRef> start) {
  return tokens.size() >= start.size() && std::equal(start.begin(), start.end(), tokens.begin());
}

} // namespace

class DiscardedConditions::Watcher : public PPCallbacks {
public:
  Watcher(Preprocessor& preprocessor, DiscardedConditions& found)
      : preprocessor_(preprocessor), found_(found) {}

  void MacroExpands(const Token& name, const MacroDefinition& definition, SourceRange /*range*/,
                    const MacroArgs* arguments) override {
    const MacroInfo* macro = definition.getMacroInfo();
    if (arguments == nullptr || macro == nullptr || !ignores_first_argument(*macro)) {
      return;
    }
    const SourceManager& sources = preprocessor_.getSourceManager();
    Condition condition{sources.getExpansionLoc(name.getLocation()),
                        name.getIdentifierInfo()->getName().str()};
    if (sources.isInSystemHeader(condition.place)) {
      return;
    }
    Spellings written;
    for (const Token* token = arguments->getUnexpArgument(0);
         token->isNot(tok::eof) && !token->isAnnotation(); ++token) {
      written.push_back(preprocessor_.getSpelling(*token));
    }
    if (sources.isInSystemHeader(macro->getDefinitionLoc()) || is_a_comparison(written)) {
      found_.assertion_macros_.insert(condition.macro);
    }
    expand_macros(written, preprocessor_, 0, condition.tokens);
    if (condition.tokens.size() <= max_condition_tokens) {
      found_.by_place_.emplace(condition.place, std::move(condition));
    }
  }

private:
  Preprocessor& preprocessor_;
  DiscardedConditions& found_;
};

void DiscardedConditions::watch(Preprocessor& preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<Watcher>(preprocessor, *this));
}

std::vector<const DiscardedConditions::Condition*>
DiscardedConditions::within(const FunctionDecl& function) const {
  const SourceManager& sources = function.getASTContext().getSourceManager();
  const CharSourceRange body = sources.getExpansionRange(function.getBody()->getSourceRange());
  std::vector<const Condition*> conditions;
  for (auto each = by_place_.lower_bound(body.getBegin());
       each != by_place_.end() && each->first < body.getEnd(); ++each) {
    if (assertion_macros_.contains(each->second.macro)) {
      conditions.push_back(&each->second);
    }
  }
  return conditions;
}

std::string translate_tokens(std::span<const std::string> tokens,
                             const std::map<std::string, std::string>& names) {
  Spellings parts; // a path is one part
  for (size_t used = 1; !tokens.empty(); tokens = tokens.subspan(used)) {
    const std::string& token = tokens[0];
    const bool has_next = tokens.size() > 1;
    used = 1;
    if (const size_t cast = cast_size(tokens); cast > 0) {
      used = cast;
    } else if (token == "&&" && has_next && tokens[1][0] == '"') { // a message
      used = 2;
    } else if (begins_with(tokens, {"this", "->"}) && tokens.size() > 2) {
      parts.push_back((names.contains("this->" + tokens[2]) ? "this->" : "") + tokens[2]);
      used = 3;
    } else if (!parts.empty() && (begins_with(tokens, {".", "size", "(", ")"}) ||
                                  begins_with(tokens, {".", "empty", "(", ")"}))) {
      parts.back() = "(size(" + parts.back() + (tokens[1] == "size" ? "))" : ") == 0)");
      used = 4;
    } else if (!parts.empty() && has_next && is_one_of(token, ". ->")) {
      // `mark->ch`, where `mark` is `&marks[i]`.
      std::string& path = parts.back();
      path = path.starts_with("(&") ? path.substr(2, path.size() - 3) + "." + tokens[1]
                                    : path + token + tokens[1];
      used = 2;
    } else if (std::isdigit(static_cast<unsigned char>(token[0])) != 0) {
      parts.push_back(plain_number(token));
    } else {
      const auto name = names.find(token);
      parts.push_back(name != names.end() ? name->second : token == "__null" ? "NULL" : token);
    }
  }
  return join(parts, " ");
}

} // namespace tacit::instrumenter
