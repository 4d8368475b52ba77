#include "instrumenter/point_list.h"

#include "instrumenter/compiler_command.h"
#include "instrumenter/planner.h"
#include "trace/error.h"
#include "trace/files.h"
#include "trace/point.h"
#include "trace/text.h"

#include <clang/AST/ASTContext.h>
#include <clang/Frontend/ASTUnit.h>
#include <clang/Tooling/JSONCompilationDatabase.h>
#include <clang/Tooling/Tooling.h>

namespace tacit {
namespace {

namespace fs = std::filesystem;
namespace tooling = clang::tooling;

/// By file, line and signature.
using Listing = std::map<std::tuple<std::string, int, std::string>, std::string>;

std::string describe(const Probe& probe) {
  std::vector<std::string> names;
  for (const Variable& variable : probe.variables) {
    if (!variable.hidden) {
      const bool has_length = !variable.length.empty() && !variable.length.ends_with(']');
      names.push_back(printable(variable.name) +
                      (has_length ? " (size " + variable.length + ")" : ""));
    }
  }
  return fmt::format("  {}{}: {}\n", name_of(probe.kind),
                     probe.label.empty() ? "" : " " + quote(probe.label),
                     names.empty() ? "-" : join(names, ", "));
}

std::string describe(const FunctionSchema& schema) {
  std::string text = fmt::format("{}:{}: {}\n", printable(display_path(schema.file)),
                                 schema.probes[0].line, schema.signature);
  for (const Probe& probe : schema.probes) {
    text += probe.kind == PointKind::thrown ? "" : describe(probe);
  }
  for (const ReturnSite& site :
       schema.sites.size() > 1 ? schema.sites : std::vector<ReturnSite>()) {
    text += fmt::format("  site: {} (line {})\n", site.text, site.line);
  }
  for (const std::string& condition : schema.conditions) {
    text += fmt::format("  branch: {}\n", printable(condition));
  }
  return text;
}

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

bool list_file(tooling::CompileCommand command, const NamePattern& pattern, const fs::path& library,
               Listing& listing) {
  std::vector<std::string>& words = command.CommandLine;
  const CompilerCommand parsed =
      parse_compiler_command({words.begin() + 1, words.end()}, command.Directory);
  Settings settings;
  for (const std::string& setting : parsed.settings) {
    settings.apply(setting);
  }
  words = {words[0].ends_with("++") ? TACIT_CLANG "++" : TACIT_CLANG,
           "-w",
           "-D__TACIT__=1",
           "-idirafter",
           library / "include",
           "-resource-dir=" TACIT_CLANG_RESOURCES};
  for (const std::string& word : parsed.arguments) {
    // CMake's precompiled header may not be built yet, and hides what it holds as system headers.
    constexpr size_t words_before = 3; // -Xclang -include -Xclang
    if (word.find("cmake_pch.") != std::string::npos && words.back() == "-Xclang") {
      words.resize(words.size() - words_before);
    } else {
      words.push_back(word);
    }
  }
  const std::string file = fs::path(command.Directory) / command.Filename;
  const auto database = tooling::expandResponseFiles(std::make_unique<OneCommand>(command),
                                                     llvm::vfs::getRealFileSystem());
  std::vector<std::unique_ptr<clang::ASTUnit>> units;
  if (tooling::ClangTool(*database, {file}).buildASTs(units) != 0 || units.empty() ||
      units[0]->getDiagnostics().hasErrorOccurred()) {
    return false;
  }
  Planner planner(settings);
  const fs::path directory = fs::current_path();
  for_each_function(*units[0]->getASTContext().getTranslationUnitDecl(), settings,
                    [&](clang::FunctionDecl& function) {
                      fs::current_path(command.Directory); // Clang finds real paths from here
                      const Outline outline = outline_of(function, settings);
                      const FunctionSchema schema =
                          outline.selected ? planner.plan(outline).schema : FunctionSchema();
                      fs::current_path(directory);
                      if (outline.selected && pattern.matches(schema.signature)) {
                        listing.try_emplace({schema.file, schema.probes[0].line, schema.signature},
                                            describe(schema));
                      }
                    });
  return true;
}

} // namespace

PointList list_points(fs::path build, const std::vector<std::string>& files,
                      const NamePattern& pattern, const fs::path& library) {
  for (const fs::path& place :
       {build / "compile_commands.json", build / "build" / "compile_commands.json"}) {
    build = fs::is_directory(build) && fs::exists(place) ? place : build;
  }
  if (fs::is_directory(build)) {
    throw Error("{}: the folder has no compile_commands.json; name the build folder with -p",
                build.string());
  }
  std::string cause;
  const auto database = tooling::JSONCompilationDatabase::loadFromBuffer(
      read_text_file(build), cause, tooling::JSONCommandLineSyntax::Gnu);
  if (database == nullptr) {
    throw Error("{}: this is not a compilation database: {}", build.string(), cause);
  }
  std::vector<tooling::CompileCommand> commands =
      files.empty() ? database->getAllCompileCommands() : std::vector<tooling::CompileCommand>();
  for (const std::string& file : files) {
    const std::vector<tooling::CompileCommand> found =
        database->getCompileCommands(fs::absolute(file).lexically_normal().string());
    if (found.empty()) {
      throw Error("{}: there is no command for {}", build.string(), file);
    }
    commands.push_back(found[0]);
  }
  PointList list;
  Listing listing;
  for (const tooling::CompileCommand& command : commands) {
    list.is_complete = !command.CommandLine.empty() &&
                       list_file(command, pattern, library, listing) && list.is_complete;
  }
  for (const auto& [key, text] : listing) {
    list.text += text;
  }
  list.text += count_of(listing.size(), "function") + " would be recorded.\n";
  return list;
}

} // namespace tacit
