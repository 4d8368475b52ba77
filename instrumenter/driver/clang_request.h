// What a command line asks of Clang, read with Clang's own option table and file types.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tacit::instrumenter {

enum class Link : uint8_t { nothing, program, library };

struct ClangRequest {
  /// The first input that Clang's front end reads: a source, a header or a precompiled module.
  std::optional<std::filesystem::path> source;
  std::vector<std::string> forced_includes;
  Link link = Link::nothing;
  bool only_preprocesses = false;
  bool has_supported_target = true;
  /// The target's architecture, such as aarch64, if it is not the host's.
  std::string other_machine;
  bool is_static = false;
  bool has_default_libc = true;
  bool names_libc = false; ///< with -lc
};

/// `words` are the arguments, with their response files expanded.
ClangRequest parse_request(std::span<const std::string> words);

/// The arguments that can be reused to compile another file: all but the inputs, the outputs, and
/// those that only the linker or a precompiled header needs.
std::vector<std::string> without_files(std::span<const std::string> words);

/// Expands a response file. One that cannot be expanded is left for Clang to report. `arguments`
/// may select the style of quoting.
std::vector<std::string> expand_argument(const std::string& argument,
                                         std::span<const std::string> arguments,
                                         const std::filesystem::path& directory);

/// How many of a command's first words name its compiler: 2 for `ccache gcc -m64 -c a.c`.
size_t words_of_compiler(std::span<const std::string> command);

} // namespace tacit::instrumenter
