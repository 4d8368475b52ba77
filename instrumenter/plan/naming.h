// The names that functions, types and statements have in a spec. None depends on a line number.
#pragma once

#include <cstdint>
#include <string>

namespace clang {
class ASTContext;
class Decl;
class FunctionDecl;
class NamedDecl;
class QualType;
class SourceLocation;
class Stmt;
} // namespace clang

namespace tacit::instrumenter {

/// With scopes and template arguments. A lambda is named by its captures: `sort::[&]`.
std::string qualified_name(const clang::NamedDecl& decl);
/// Without template arguments.
std::string qualified_name_of_pattern(const clang::NamedDecl& decl);
std::string text_of(clang::QualType type, const clang::ASTContext& context);
/// `Ring::put(int v) const`.
std::string signature_of(const clang::FunctionDecl& function);

/// A return statement or a loop's head, on one line and without comments.
std::string statement_text(const clang::Stmt& statement, const clang::ASTContext& context);

/// A hash of the function's body after macro expansion, which ignores layout and position, and is
/// never 0. With `callees`, the names of file-local functions are put there instead of being
/// hashed.
uint64_t code_of(const clang::FunctionDecl& function, std::string* callees = nullptr);
uint64_t code_of(const clang::Stmt& statement, const clang::ASTContext& context);

/// The real path of the file that a declaration is written or expanded in.
std::string file_of(const clang::Decl& decl);
std::string file_of(clang::SourceLocation location, const clang::ASTContext& context);
int line_of(clang::SourceLocation location, const clang::ASTContext& context);
bool is_in_main_file(const clang::Decl& decl);

} // namespace tacit::instrumenter
