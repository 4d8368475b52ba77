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
  std::string other_machine; ///< such as aarch64, if the target is not of this one's kind
  bool is_static = false;
  bool has_default_libc = true;
  bool names_libc = false; ///< with -lc
};

/// `words` are the arguments, with their response files expanded.
ClangRequest parse_request(std::span<const std::string> words);

/// The words that also serve to compile another file: all but the inputs, the outputs, and what
/// only the linker or a precompiled header needs.
std::vector<std::string> without_files(std::span<const std::string> words);

/// The words that an argument stands for. A response file that cannot be expanded stays as it is,
/// for Clang to report. `arguments` may say how it is quoted.
std::vector<std::string> expand_argument(const std::string& argument,
                                         std::span<const std::string> arguments,
                                         const std::filesystem::path& directory);

/// How many of a command's first words name its compiler: 2 of `ccache gcc -m64 -c a.c`.
size_t words_of_compiler(std::span<const std::string> command);

} // namespace tacit::instrumenter
