// What `fuzz` and the searches of `compare` share.
#pragma once

#include "api/subject.h"
#include "cli/commands/commands.h"
#include "cli/commands/progress.h"
#include "fuzz/search.h"

namespace tacit::cli {

/// `old` is the old version's program, which gets the command's arguments, or is empty.
fuzz::Settings fuzz_settings(const FuzzOptions& options, const Words& command,
                             const std::string& old, Progress& progress);

/// `outside_files` are those that the tests read, and that may be secret.
api::Settings api_settings(const FuzzOptions& options,
                           const std::set<std::filesystem::path>& outside_files,
                           Progress& progress);

/// Writes a file of that name into the folder, and returns its path.
std::string keep_file(const std::filesystem::path& folder, const std::string& name,
                      std::string_view contents);

} // namespace tacit::cli
