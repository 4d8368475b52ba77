// tacit-cc as a build system's compiler launcher.
#pragma once

#include <string>
#include <vector>

namespace tacit::instrumenter {

/// A launcher is run as `tacit-cc OURS... --tacit-instead-of COMPILER... THEIRS...`. This gives
/// theirs, less what COMPILER could not link, and then ours. Other arguments stay as they are.
std::vector<std::string> without_other_compiler(const std::vector<std::string>& arguments);

} // namespace tacit::instrumenter
