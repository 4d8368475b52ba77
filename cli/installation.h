#pragma once

#include "trace/error.h"
#include "trace/files.h"

#include <algorithm>
#include <filesystem>
#include <vector>

#include <unistd.h>

namespace tacit {

/// The folder of the plugin, the runtime and the headers, found from the running program.
inline std::filesystem::path library_folder() {
  return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path() / "lib" / "tacit";
}

/// Replaces this process by the program that the first word names.
[[noreturn]] inline void become(std::vector<std::string> words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  execv(pointers[0], pointers.data());
  throw Error("cannot run {}: {}", words[0], system_error());
}

} // namespace tacit
