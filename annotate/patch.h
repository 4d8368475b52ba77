#pragma once

#include <string>

namespace tacit::annotate {

/// A unified diff for `patch -p1` or `git apply`. Empty if the texts are equal.
std::string print_patch(const std::string& path, std::string_view before, std::string_view after);

} // namespace tacit::annotate
