// Collects what a test's source shows about correct use of the library: the fields, constants and
// variadic calls that it mentions.
#pragma once

#include "instrumenter/api/headers.h"

#include <set>

namespace clang {
class CallExpr;
class FieldDecl;
} // namespace clang

namespace tacit::instrumenter {

struct Mentions {
  std::set<const clang::FieldDecl*> read_fields;
  std::set<const clang::FieldDecl*> written_fields;
  /// The macros, enumerators and constants in each argument, by a function's first declaration and
  /// the argument's index.
  std::map<std::pair<const clang::Decl*, unsigned>, std::set<std::string>> constants;
  std::vector<const clang::CallExpr*> variadic_calls;
};

Mentions find_mentions(clang::ASTContext& context, const Settings& settings,
                       const Headers& headers);

} // namespace tacit::instrumenter
