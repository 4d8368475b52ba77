// Where tacit's own files and Clang are.
#pragma once

#include <filesystem>
#include <vector>

namespace tacit::cli {

/// The folder of the plugin, the runtime and the headers, found from the running program.
std::filesystem::path library_folder();

/// A compiler, and the plugin that fits it.
struct Toolchain {
  std::filesystem::path clang;
  std::filesystem::path plugin;
};

/// $TACIT_CLANG; or else the first that has a plugin of `clang` on the PATH, the Clang that built
/// tacit, and each clang-N on the PATH. Throws an Error that says what to install.
Toolchain find_toolchain();

/// Throws an Error unless the Clang that built tacit is installed. The helpers that parse source
/// load its library, and the dynamic loader would not say what to install.
void require_own_clang();

/// Replaces this process by the program that the first word names.
[[noreturn]] void become(const std::vector<std::string>& words);

} // namespace tacit::cli
