// Lists what would be recorded, from a compilation database and without building anything.
#pragma once

#include "trace/model/name_pattern.h"

#include <filesystem>
#include <vector>

namespace tacit::instrumenter {

struct PointList {
  std::string text;
  bool is_complete = true; ///< false if Clang reported an error in some file
};

/// `build` is compile_commands.json or its folder. With no `files`, all of its files are read.
PointList list_points(const std::filesystem::path& build, const std::vector<std::string>& files,
                      const trace::NamePattern& pattern, const std::filesystem::path& library);

} // namespace tacit::instrumenter
