// Passes each value that a mutant changes through a call, `__tacit_mutant(value, number)`, which
// tells the IR pass where that value ended up. So what the compiler adds is never mutated.
#pragma once

#include "instrumenter/plan/mutations.h"

#include <deque>

namespace clang {
class Expr;
} // namespace clang

namespace tacit::instrumenter {

/// There is a function for each type, and its symbol begins so.
inline constexpr const char* mutant_mark_symbol = "tacit.mutant.";

class MutantMarks {
public:
  struct Entry {
    Mutation mutation;
    clang::Stmt* unmarked;
    uint64_t code; ///< of its function: see trace::Listed
  };

  explicit MutantMarks(const Settings& settings) : source_(settings) {}

  void add(clang::FunctionDecl& function, uint64_t code);
  /// Takes them out of the AST again, so that plans are made from the code as it was written.
  void remove() const;
  [[nodiscard]] const Entry& at(size_t number) const { return entries_.at(number); }

private:
  /// With the number of the next entry.
  clang::Expr* mark(clang::Expr* value, clang::ASTContext& context);

  SourceText source_;
  std::deque<Entry> entries_;
  std::map<const void*, clang::FunctionDecl*> functions_; ///< by type
};

} // namespace tacit::instrumenter
