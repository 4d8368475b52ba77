// Questions about a path that need no look at the disk.
#pragma once

#include "base/text.h"

#include <algorithm>
#include <filesystem>

namespace tacit::base {

/// Of C or C++, and no header.
inline bool is_source_file(const std::filesystem::path& file) {
  return is_one_of(file.extension().string(), ".c .cc .cpp .cxx .c++ .C");
}

/// A folder is within itself.
inline bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

} // namespace tacit::base
