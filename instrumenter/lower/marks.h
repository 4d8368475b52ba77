// Leaves marks in the AST that Clang turns into `llvm.var.annotation` calls, which tell the IR pass
// where a function's variables, returns and loop heads are. No source text is changed.
#pragma once

#include "instrumenter/lower/mutant_marks.h"
#include "instrumenter/plan/discarded_conditions.h"
#include "instrumenter/plan/outline.h"

#include <deque>
#include <map>
#include <set>

namespace clang {
class ASTContext;
class Preprocessor;
} // namespace clang

namespace tacit::instrumenter {

struct Mark {
  enum class Kind : uint8_t { function, variable, site };
  Kind kind;
  /// The Outline of a function, the VarDecl of a variable, or the Stmt of a return or a loop.
  const void* subject;
};

class Marks {
public:
  explicit Marks(Settings settings) : settings_(std::move(settings)) {}

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const MutantMarks& mutants() const { return mutants_; }
  /// Marks the function, unless it is marked already.
  void add(clang::FunctionDecl& function);
  /// The mark that an annotation's text stands for, or null if it is the user's own.
  [[nodiscard]] const Mark* find(std::string_view annotation) const;
  [[nodiscard]] const std::deque<Outline>& outlines() const { return outlines_; }

  /// Set once the file has been parsed.
  clang::ASTContext* parsed = nullptr;
  const clang::Preprocessor* preprocessor = nullptr;
  /// See trace::Entities.
  std::map<std::string, std::set<int>> line_numbers;
  DiscardedConditions discarded;

private:
  void annotate(clang::VarDecl& variable, Mark mark);
  clang::Stmt* marker(clang::FunctionDecl& function, const clang::Stmt& at, Mark mark);
  void mark_body(clang::FunctionDecl& function, const Outline& outline);
  void mark_loop(clang::FunctionDecl& function, clang::Stmt& loop);

  Settings settings_;
  MutantMarks mutants_{settings_};
  std::deque<Outline> outlines_;
  std::map<std::string, Mark, std::less<>> marks_;
  /// Instantiations of a template may share a statement, which is then marked only once.
  std::set<const void*> marked_;
};

} // namespace tacit::instrumenter
