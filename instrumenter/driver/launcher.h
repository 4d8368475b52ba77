// tacit-cc as a build system's compiler launcher.
#pragma once

#include <string>
#include <vector>

namespace tacit::instrumenter {

/// A launcher is run as `tacit-cc OURS... --tacit-instead-of COMPILER... THEIRS...`. This returns
/// THEIRS, without the flags whose output COMPILER could not link, followed by OURS. Any other
/// command line is returned unchanged.
std::vector<std::string> without_other_compiler(const std::vector<std::string>& arguments);

} // namespace tacit::instrumenter
