// An inline function is compiled only where it is used, but an observer is asked even if no test
// is.
#pragma once

#include "instrumenter/lower/marks.h"

namespace clang {
class NamedDecl;
} // namespace clang

namespace tacit::instrumenter {

/// The inline functions of the library that may be observers, if this is a test's or a program's
/// file.
std::vector<clang::FunctionDecl*> unused_observers(const Marks& marks);

/// The members of used class templates that only return a field. Nothing has instantiated them, and
/// nothing can go wrong in doing so.
std::vector<clang::FunctionDecl*> uninstantiated_getters(const Marks& marks);

bool has_this(const clang::FunctionDecl& function);
bool is_in_main_file(const clang::Decl& decl);
/// Whether other code may name it. Headers must declare some things that they do not offer, and by
/// custom those have names such as `detail::` or `_x`.
bool is_offered(const clang::NamedDecl& decl, const std::string& name);

} // namespace tacit::instrumenter
