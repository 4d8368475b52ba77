// libFuzzer's and AFL's dictionaries: a word in double quotes on each line, perhaps after `name=`.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tacit::fuzz {

/// Throws an Error that names the line.
std::vector<std::string> read_dictionary(const std::filesystem::path& path);

} // namespace tacit::fuzz
