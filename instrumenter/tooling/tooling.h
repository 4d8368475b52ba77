// Parses a project's files as its build would, for the commands that work on source.
#pragma once

#include "instrumenter/plan/outline.h"
#include "trace/model/schema.h"

#include <filesystem>
#include <map>

namespace tacit::instrumenter {

struct SourceCommand {
  std::string directory;
  std::string file;
  std::vector<std::string> words;
};

/// `build` is compile_commands.json or its folder.
std::optional<std::filesystem::path> find_database(const std::filesystem::path& build);

/// The commands for these files, or for all files if none is named.
std::vector<SourceCommand> read_database(const std::filesystem::path& path,
                                         const std::vector<std::string>& files);

struct ParseOptions {
  std::filesystem::path library;
  /// Texts to use in place of files, by their real paths.
  std::map<std::string, std::string> texts;
  /// If set, errors are not printed. It is called with each line that an error is expanded through.
  std::function<void(const std::string& file, int line)> on_error;
};

/// Visits each function that would be instrumented. Returns false if Clang finds an error.
bool parse_source(SourceCommand command, const ParseOptions& options,
                  const std::function<void(const Outline&, const trace::FunctionSchema&)>& visit);

} // namespace tacit::instrumenter
