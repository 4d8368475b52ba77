// Where tacit's own files and Clang are.
#pragma once

#include <filesystem>
#include <vector>

namespace tacit::cli {

/// The folder of the plugin, the runtime and the headers, found from the running program.
std::filesystem::path library_folder();

/// The Clang that the plugin fits: $TACIT_CLANG, or the one that tacit was built with, or one on
/// the PATH. Throws an Error that says what to install.
std::filesystem::path find_clang();

/// Replaces this process by the program that the first word names.
[[noreturn]] void become(std::vector<std::string> words);

} // namespace tacit::cli
