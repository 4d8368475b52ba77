// Clang emits an inline function only where it is used, but the runtime calls observers that no
// test does. This finds the functions that must be emitted for that.
#pragma once

#include "instrumenter/lower/marks.h"

namespace clang {
class NamedDecl;
} // namespace clang

namespace tacit::instrumenter {

/// The inline functions of the library that may be observers, if this is a test's or a program's
/// file.
std::vector<clang::FunctionDecl*> unused_observers(const Marks& marks);

/// The getters of used class templates. Nothing has instantiated them yet, and since they only
/// return a field, instantiating them cannot fail.
std::vector<clang::FunctionDecl*> uninstantiated_getters(const Marks& marks);

bool has_this(const clang::FunctionDecl& function);
/// Whether the declaration is meant for the library's users. A header must declare some private
/// things too, which by convention have names such as `detail::` or `_x`.
bool is_offered(const clang::NamedDecl& decl, const std::string& name);

} // namespace tacit::instrumenter
