#include "instrumenter/tooling/tooling.h"

#include "base/error.h"
#include "base/files.h"
#include "instrumenter/driver/compiler_command.h"
#include "instrumenter/plan/planner.h"

#include <clang/AST/ASTContext.h>
#include <clang/Frontend/ASTUnit.h>
#include <clang/Tooling/JSONCompilationDatabase.h>
#include <clang/Tooling/Tooling.h>

namespace tacit::instrumenter {

using namespace base;
using namespace trace;

namespace {

namespace fs = std::filesystem;
namespace tooling = clang::tooling;

class OneCommand : public tooling::CompilationDatabase {
public:
  explicit OneCommand(tooling::CompileCommand command) : command_(std::move(command)) {}
  [[nodiscard]] std::vector<tooling::CompileCommand>
  getCompileCommands(llvm::StringRef /*file*/) const override {
    return {command_};
  }

private:
  tooling::CompileCommand command_;
};

class ErrorLines : public clang::DiagnosticConsumer {
public:
  explicit ErrorLines(const ParseOptions& options) : options_(options) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& info) override {
    if (level < clang::DiagnosticsEngine::Error || !info.hasSourceManager()) {
      return;
    }
    const clang::SourceManager& sources = info.getSourceManager();
    for (clang::SourceLocation at = info.getLocation(); at.isValid();
         at = at.isMacroID() ? sources.getImmediateMacroCallerLoc(at) : clang::SourceLocation()) {
      const clang::SourceLocation spelled = sources.getSpellingLoc(at);
      std::error_code ignored;
      options_.on_error(fs::weakly_canonical(sources.getFilename(spelled).str(), ignored),
                        static_cast<int>(sources.getSpellingLineNumber(spelled)));
    }
  }

private:
  const ParseOptions& options_;
};

/// Turns the command into one for this Clang, and returns tacit's settings in it.
Settings adapt(SourceCommand& command, const fs::path& library) {
  std::vector<std::string>& words = command.words;
  const CompilerCommand parsed =
      parse_compiler_command({words.begin() + 1, words.end()}, command.directory);
  Settings settings;
  for (const std::string& setting : parsed.settings) {
    settings.apply(setting);
  }
  words = {words[0].ends_with("++") ? TACIT_CLANG "++" : TACIT_CLANG,
           "-w",
           "-ferror-limit=0",
           "-D__TACIT__=1",
           "-idirafter",
           library / "include",
           "-resource-dir",
           TACIT_CLANG_RESOURCES};
  for (const std::string& word : parsed.arguments) {
    // CMake's precompiled header may not be built yet, and hides what it holds as system headers.
    constexpr size_t words_before = 3; // -Xclang -include -Xclang
    if (word.find("cmake_pch.") != std::string::npos && words.back() == "-Xclang") {
      words.resize(words.size() - words_before);
    } else {
      words.push_back(word);
    }
  }
  return settings;
}

/// Clang finds real paths from the working directory.
class InDirectory {
public:
  explicit InDirectory(const fs::path& directory) { fs::current_path(directory); }
  ~InDirectory() {
    std::error_code ignored;
    fs::current_path(former_, ignored);
  }
  InDirectory(const InDirectory&) = delete;
  InDirectory& operator=(const InDirectory&) = delete;

private:
  fs::path former_ = fs::current_path();
};

} // namespace

std::optional<fs::path> find_database(const fs::path& build) {
  if (!fs::is_directory(build)) {
    return build;
  }
  for (const fs::path& place :
       {build / "compile_commands.json", build / "build" / "compile_commands.json"}) {
    if (fs::exists(place)) {
      return place;
    }
  }
  return std::nullopt;
}

std::vector<SourceCommand> read_database(const fs::path& path,
                                         const std::vector<std::string>& files) {
  std::string cause;
  const auto database = tooling::JSONCompilationDatabase::loadFromBuffer(
      read_text_file(path), cause, tooling::JSONCommandLineSyntax::Gnu);
  if (database == nullptr) {
    throw Error("{}: this is not a compilation database: {}", path.string(), cause);
  }
  std::vector<tooling::CompileCommand> chosen =
      files.empty() ? database->getAllCompileCommands() : std::vector<tooling::CompileCommand>();
  for (const std::string& file : files) {
    const std::vector<tooling::CompileCommand> found =
        database->getCompileCommands(fs::absolute(file).lexically_normal().string());
    if (found.empty()) {
      throw Error("{}: there is no command for {}", path.string(), file);
    }
    chosen.push_back(found[0]);
  }
  std::vector<SourceCommand> commands;
  for (const tooling::CompileCommand& each : chosen) {
    if (each.CommandLine.empty() || !fs::is_directory(each.Directory)) {
      throw Error("{}: the entry for {} has no command, or its directory is gone", path.string(),
                  each.Filename);
    }
    commands.push_back({fs::absolute(each.Directory), each.Filename, each.CommandLine});
  }
  return commands;
}

bool parse_source(SourceCommand command, const ParseOptions& options,
                  const std::function<void(const Outline&, const FunctionSchema&)>& visit) {
  const Settings settings = adapt(command, options.library);
  const InDirectory directory(command.directory);
  const auto database =
      tooling::expandResponseFiles(std::make_unique<OneCommand>(tooling::CompileCommand(
                                       command.directory, command.file, command.words, "")),
                                   llvm::vfs::getRealFileSystem());
  tooling::ClangTool tool(*database, {fs::path(command.directory) / command.file});
  for (const auto& [path, text] : options.texts) {
    tool.mapVirtualFile(path, text);
  }
  ErrorLines errors(options);
  if (options.on_error) {
    tool.setDiagnosticConsumer(&errors);
  }
  std::vector<std::unique_ptr<clang::ASTUnit>> units;
  if (tool.buildASTs(units) != 0 || units.empty() ||
      units[0]->getDiagnostics().hasErrorOccurred()) {
    return false;
  }
  const DiscardedConditions none;
  Planner planner(settings, none);
  for_each_function(*units[0]->getASTContext().getTranslationUnitDecl(), settings,
                    [&](clang::FunctionDecl& function) {
                      if (const Outline outline = outline_of(function, settings);
                          outline.selected && visit) {
                        visit(outline, planner.plan(outline).schema);
                      }
                    });
  return true;
}

} // namespace tacit::instrumenter
