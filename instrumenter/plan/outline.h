// Finds the functions to instrument, and the places in each that are points.
#pragma once

#include "instrumenter/driver/settings.h"

#include <cstdint>
#include <functional>
#include <optional>

namespace clang {
class ASTContext;
class Decl;
class FunctionDecl;
class SourceLocation;
class Stmt;
class VarDecl;
} // namespace clang

namespace tacit::instrumenter {

struct Outline {
  struct Return {
    const clang::Stmt* statement; ///< null for the closing brace
    clang::Stmt** place;          ///< the parent's pointer to the statement
    std::string text;
    int line;
  };
  /// A loop's head or a TACIT_RECORD.
  struct Inner {
    clang::Stmt* loop;
    const clang::VarDecl* marker;
    std::string text;
    int line;
    std::vector<std::pair<std::string, clang::VarDecl*>> locals;
  };

  struct Run {
    std::string name;
    size_t parameters = 0;
    std::optional<size_t> naming_parameter;
  };

  clang::FunctionDecl* function = nullptr;
  /// A function that is not selected still has its stack painted, for the sake of its callees.
  bool selected = false;
  bool is_observed = false; ///< by `tacit compare`
  /// Its body runs later and in pieces, so only its entry is a point. An empty exit follows at
  /// once.
  bool is_coroutine = false;
  std::optional<Run> run; ///< if each call is a run of its own
  uint64_t code = 0;      ///< see trace::Listed
  std::vector<Return> returns;
  std::vector<Inner> inner;
};

/// Whether it is written outside system headers, or in one that the user chose to instrument.
bool is_user_code(const clang::Decl& decl, const Settings& settings);
bool is_user_code(clang::SourceLocation place, bool is_precompiled,
                  const clang::ASTContext& context, const Settings& settings);

/// Visits the user's function definitions in `decl`, with instantiations and lambdas.
void for_each_function(clang::Decl& decl, const Settings& settings,
                       const std::function<void(clang::FunctionDecl&)>& visit);

Outline outline_of(clang::FunctionDecl& function, const Settings& settings);

} // namespace tacit::instrumenter
