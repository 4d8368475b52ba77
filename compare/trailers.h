// Reads trailers, such as `Signed-off-by: X`, from commit messages.
#pragma once

#include <string>
#include <vector>

namespace tacit::compare {

/// The values of that key, in either case, before any of the `separators`. Unlike git, it reads
/// them in any paragraph and at any indentation, which is where a squash leaves them.
std::vector<std::string> find_trailers(std::string_view messages, std::string_view key,
                                       std::string_view separators);

} // namespace tacit::compare
