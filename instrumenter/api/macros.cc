#include "instrumenter/api/macros.h"

#include <clang/Lex/Preprocessor.h>

namespace tacit::instrumenter {
namespace {

/// Applies the operators from left to right, which suits how flags and limits are written.
class MacroEvaluator {
public:
  MacroEvaluator(const clang::Preprocessor& preprocessor, const clang::MacroInfo& macro, int depth)
      : preprocessor_(preprocessor), rest_(macro.tokens()), depth_(depth) {}

  static std::optional<uint64_t> value_of(const clang::Preprocessor& preprocessor,
                                          const clang::IdentifierInfo* name, int depth) {
    const clang::MacroInfo* macro = preprocessor.getMacroInfo(name);
    if (macro == nullptr || !macro->isObjectLike() || depth == 0) {
      return std::nullopt;
    }
    MacroEvaluator evaluator(preprocessor, *macro, depth - 1);
    const std::optional<uint64_t> value = evaluator.expression();
    return evaluator.rest_.empty() ? value : std::nullopt;
  }

private:
  bool take(clang::tok::TokenKind kind) {
    const bool is_next = !rest_.empty() && rest_.front().is(kind);
    rest_ = rest_.drop_front(is_next ? 1 : 0);
    return is_next;
  }

  std::optional<uint64_t> expression() {
    constexpr uint64_t shift_mask = 63;
    std::optional<uint64_t> left = operand();
    while (left) {
      const bool shifts = take(clang::tok::lessless);
      if (!shifts && !take(clang::tok::pipe)) {
        break;
      }
      const std::optional<uint64_t> right = operand();
      left = !right ? right : shifts ? *left << (*right & shift_mask) : *left | *right;
    }
    return left;
  }

  std::optional<uint64_t> operand() {
    const llvm::ArrayRef<clang::Token> start = rest_;
    if (take(clang::tok::l_paren)) {
      const std::optional<uint64_t> inner = expression();
      return take(clang::tok::r_paren) ? inner : std::nullopt;
    }
    if (take(clang::tok::minus)) {
      const std::optional<uint64_t> inner = operand();
      return inner ? std::optional(0 - *inner) : std::nullopt;
    }
    if (take(clang::tok::identifier)) {
      return value_of(preprocessor_, start.front().getIdentifierInfo(), depth_);
    }
    uint64_t number = 0;
    const bool is_integer = take(clang::tok::numeric_constant) &&
                            !llvm::StringRef(preprocessor_.getSpelling(start.front()))
                                 .rtrim("uUlL")
                                 .getAsInteger(0, number);
    return is_integer ? std::optional(number) : std::nullopt;
  }

  const clang::Preprocessor& preprocessor_;
  llvm::ArrayRef<clang::Token> rest_;
  int depth_;
};

} // namespace

std::map<std::string, int64_t> integer_macros(const clang::Preprocessor& preprocessor,
                                              const Headers& headers) {
  constexpr int max_depth = 8;
  std::map<std::string, int64_t> values;
  for (const auto& [name, state] : preprocessor.macros(/*IncludeExternalMacros=*/false)) {
    const clang::MacroInfo* macro = preprocessor.getMacroInfo(name);
    if (macro != nullptr && macro->getDefinitionLoc().isValid() &&
        headers.is_in_header(macro->getDefinitionLoc())) {
      if (const auto value = MacroEvaluator::value_of(preprocessor, name, max_depth)) {
        values.emplace(name->getName(), static_cast<int64_t>(*value));
      }
    }
  }
  return values;
}

} // namespace tacit::instrumenter
