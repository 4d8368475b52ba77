#pragma once

#include <filesystem>

namespace tacit {

/// The folder of the plugin, the runtime and the headers, found from the running program.
inline std::filesystem::path library_folder() {
  return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path() / "lib" / "tacit";
}

} // namespace tacit
