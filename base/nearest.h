#pragma once

#include <set>
#include <string>
#include <string_view>

namespace tacit::base {

/// The name that the fewest edits make of `word`, whatever its case. Empty if there are none.
std::string nearest(std::string_view word, const std::set<std::string>& names);

} // namespace tacit::base
