// The conditions of assertions that the preprocessor drops, as `assert` does under NDEBUG.
#pragma once

#include <clang/Basic/SourceLocation.h>

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace clang {
class FunctionDecl;
class Preprocessor;
} // namespace clang

namespace tacit::instrumenter {

class DiscardedConditions {
public:
  struct Condition {
    clang::SourceLocation place; ///< in a file
    std::string macro;
    std::vector<std::string> tokens; ///< with their own macros expanded
  };

  /// Starts collecting conditions. This object must outlive the parse.
  void watch(clang::Preprocessor& preprocessor);
  [[nodiscard]] std::vector<const Condition*> within(const clang::FunctionDecl& function) const;

private:
  class Watcher;

  std::multimap<clang::SourceLocation, Condition> by_place_;
  std::set<std::string> assertion_macros_;
};

/// Translates a condition's tokens into a spec's syntax, if they can be. `names` maps each name
/// that stands for something else to its text, and has an entry `this->x` for each member that a
/// parameter hides.
std::string translate_tokens(std::span<const std::string> tokens,
                             const std::map<std::string, std::string>& names);

} // namespace tacit::instrumenter
