// Lists the mutants of a function. Each is an edit of the source, with the change to one value that
// has the same effect. The instances of a template, and the uses of a macro, give equal edits.
#pragma once

#include "instrumenter/plan/source_text.h"

namespace clang {
class Stmt;
} // namespace clang

namespace tacit::instrumenter {

/// The name of the functions that mark a value: see lower/mutant_marks.h.
inline constexpr const char* mutant_mark_name = "__tacit_mutant";

struct Mutation {
  enum class Action : uint8_t {
    set,           ///< the value becomes `operand`
    add_one,       ///< to the value
    invert,        ///< a truth value
    negate,        ///< the value's sign
    swap_operator, ///< of which this is the right operand; `operand` says if the left is signed
    reverse_step,  ///< the ++ or -- of this variable
    skip,          ///< this statement
  };
  clang::Stmt** place; ///< the parent's pointer to the node that is changed
  Action action;
  int64_t operand = 0;

  std::string_view kind;
  std::string change; ///< a description for people
  Excerpt original;
  std::string replacement;

  /// Ten hex digits.
  [[nodiscard]] uint64_t id() const;
};

/// Where several mutations have the same place, each applies to the result of the previous ones.
std::vector<Mutation> mutations_of(const clang::FunctionDecl& function, SourceText& source);

} // namespace tacit::instrumenter
