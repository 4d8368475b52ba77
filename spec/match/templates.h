// One section of a spec can stand for all the instances of a template.
#pragma once

#include <string>
#include <string_view>

namespace tacit::spec {

/// `Stack<*>::push(v)` for `Stack<int>::push(const int &v)`, and `Stack<*>` for the type. Empty if
/// the owner is not an instance of a template.
std::string template_of(std::string_view owner);

} // namespace tacit::spec
