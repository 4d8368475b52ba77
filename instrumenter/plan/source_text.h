// Finds the text that someone would edit to change a part of the AST.
#pragma once

#include "instrumenter/driver/settings.h"

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/StringMap.h>

#include <map>
#include <optional>

namespace clang {
class ASTContext;
class FunctionDecl;
} // namespace clang

namespace tacit::instrumenter {

/// Some characters of a function, or of a macro's definition.
struct Excerpt {
  std::string file;
  std::string owner; ///< the name of that function or macro
  int line = 0;
  unsigned column = 0; ///< in bytes, from 1
  std::string text;
  char before = ' ';
  char after = ' ';
  /// Equal in every file that includes it, and stable for as long as its owner is not edited.
  uint64_t identity = 0;
  bool is_in_macro = false;
};

class SourceText {
public:
  explicit SourceText(const Settings& settings) : settings_(settings) {}

  /// Later excerpts are from this function, and from the macros that it uses.
  void enter(const clang::FunctionDecl& function);
  /// Finds those tokens in the text in which the token at `anchor` is written. So in `if
  /// (READY(x))`, the condition is `READY(x)` if the anchor is `if`. Returns nothing if that text
  /// does not contain them whole, is not user code, or is an argument of a macro that is not user
  /// code.
  std::optional<Excerpt> find(clang::SourceRange tokens, clang::SourceLocation anchor);

private:
  struct Owner {
    std::string name;
    clang::FileID file;
    unsigned begin = 0;
    unsigned end = 0;
    uint64_t identity = 0;
  };
  Owner make_owner(std::string name, clang::SourceLocation begin, unsigned size);
  [[nodiscard]] bool is_user_text(clang::SourceLocation location) const;
  [[nodiscard]] bool leave_arguments(clang::SourceRange& tokens,
                                     clang::SourceLocation& anchor) const;

  const Settings& settings_;
  const clang::ASTContext* context_ = nullptr;
  Owner function_;
  /// For each file and each text of a line, the offsets of the lines that have it.
  std::map<clang::FileID, llvm::StringMap<std::vector<size_t>>> lines_;
};

} // namespace tacit::instrumenter
