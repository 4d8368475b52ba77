// Wraps each value that a mutant changes in a call, `__tacit_mutant(value, number)`, which tells
// the IR pass where that value ended up. So code that the compiler adds is never mutated.
#pragma once

#include "instrumenter/plan/mutations.h"

#include <deque>

namespace clang {
class Expr;
} // namespace clang

namespace tacit::instrumenter {

/// The prefix of those functions' symbols. There is one function for each type.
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
  /// Removes the marks from the AST, so that plans are made from the code as it was written.
  void remove() const;
  [[nodiscard]] const Entry& at(size_t number) const { return entries_.at(number); }

private:
  /// Wraps the value, with the number of the next entry.
  clang::Expr* mark(clang::Expr* value, clang::ASTContext& context);

  SourceText source_;
  std::deque<Entry> entries_;
  std::map<const void*, clang::FunctionDecl*> functions_; ///< by type
};

} // namespace tacit::instrumenter
