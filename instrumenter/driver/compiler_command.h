// Turns the arguments of tacit-cc into those of Clang.
#pragma once

#include "instrumenter/driver/clang_request.h"
#include "trace/api/unit.h"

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
  std::filesystem::path project;      ///< see the setting tests-in
  bool may_have_gtest = false;
  bool is_for_fuzzing = false;
  /// For a fuzzing build: the command with its response files expanded, so that it can be run
  /// again.
  trace::BuildCommand whole;
  ClangRequest request;
};

/// `directory` is where the compiler runs.
CompilerCommand parse_compiler_command(const std::vector<std::string>& arguments,
                                       const std::filesystem::path& directory);

/// Clang's arguments, with `plugin` added, and the runtime and the headers that are installed
/// beside it.
std::vector<std::string> instrumenting_arguments(const CompilerCommand& command,
                                                 const std::filesystem::path& plugin);

/// Assembly that defines abi::link_symbol, if the command links a program for fuzzing.
std::string link_record(const CompilerCommand& command, const std::string& compiler);

/// Says why, if the command links a program that can neither contain the runtime nor load it.
/// Otherwise empty.
std::string why_unrecordable(const ClangRequest& request, const std::filesystem::path& library);

} // namespace tacit::instrumenter
