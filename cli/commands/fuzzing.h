// What `fuzz` and `compare --fuzz` share.
#pragma once

#include "cli/commands/commands.h"
#include "cli/commands/progress.h"
#include "fuzz/search.h"

namespace tacit::cli {

/// `old` is a program to give the command's arguments, or empty.
fuzz::Settings fuzz_settings(const FuzzOptions& options, const Words& command,
                             const std::string& old, Progress& progress);

} // namespace tacit::cli
