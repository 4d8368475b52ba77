// Turns the arguments of tacit-cc into those of Clang.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tacit::instrumenter {

/// A compiler's arguments, and what they ask for.
struct CompilerCommand {
  std::vector<std::string> arguments; ///< without tacit's own flags
  std::vector<std::string> settings;  ///< NAME=VALUE: the configuration file's, then the flags'
  std::filesystem::path config;       ///< empty if there is none
  std::filesystem::path spec;         ///< to enforce, if any
  bool compiles = false;              ///< whether there is a C or C++ input
  bool only_preprocesses = false;
  bool links_program = false;
  bool links_library = false;
  bool links_libc = true;
  bool forces_gtest_header = false; ///< perhaps on a file that has no tests
};

/// As a launcher, tacit-cc is run as `tacit-cc OURS... --tacit-instead-of COMPILER THEIRS...`. This
/// gives theirs, less what COMPILER could not link, and then ours. Other arguments stay as they
/// are.
std::vector<std::string> without_other_compiler(const std::vector<std::string>& arguments);

/// `directory` is where the compiler runs.
CompilerCommand parse_compiler_command(const std::vector<std::string>& arguments,
                                       const std::filesystem::path& directory);

/// With the plugin and the runtime from `library` added.
std::vector<std::string> instrumenting_arguments(const CompilerCommand& command,
                                                 const std::filesystem::path& library);

} // namespace tacit::instrumenter
