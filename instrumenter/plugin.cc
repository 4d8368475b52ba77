// The Clang plugin. Only the AST knows names and types, and only the IR knows every way out of a
// function, so instrumenting takes two passes, with Clang's code generation between them:
//
//   1. Mark: annotate each function, and its variables, returns and loop heads, in the AST.
//      Clang turns those marks into calls that say where each ended up. See lower/marks.h.
//   2. Lower: before any optimisation, put probes or checks where the marks are. See lowering.cc.
//
// A file that cannot be instrumented is compiled as it is, with a warning.
#include "base/error.h"
#include "instrumenter/driver/target.h"
#include "instrumenter/enforce/enforced.h"
#include "instrumenter/lowering.h"
#include "instrumenter/observe/unused_observers.h"
#include "instrumenter/pipeline.h"
#include "instrumenter/plan/naming.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Basic/Version.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <llvm/IR/Module.h>

#include <memory>
#include <optional>

namespace tacit::instrumenter {

using namespace base;

namespace {

using namespace clang;

/// -Werror does not make such a warning an error, and -w does not hide it.
void report(DiagnosticsEngine& diagnostics, DiagnosticsEngine::Level level, StringRef text,
            SourceLocation location = {}) {
  diagnostics.Report(location, diagnostics.getCustomDiagID(level, "tacit: %0")) << text;
}

/// The first pass.
class Marker : public ASTConsumer {
public:
  Marker(CompilerInstance& compiler, std::shared_ptr<Marks> marks)
      : compiler_(compiler), marks_(std::move(marks)) {}

  // Code for these functions is generated at once. The others wait for the end of the file, so that
  // constant evaluation sees them as they were written.
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl* decl : group) {
      for_each_function(*decl, marks_->settings(), [this](FunctionDecl& function) {
        if (function.getASTContext().DeclMustBeEmitted(&function)) {
          mark(function);
        }
      });
    }
    return true;
  }

  void HandleTranslationUnit(ASTContext& context) override {
    for_each_function(*context.getTranslationUnitDecl(), marks_->settings(),
                      [this](FunctionDecl& function) { mark(function); });
    marks_->parsed = &context;
    marks_->preprocessor = &compiler_.getPreprocessor();
    if (marks_->settings().observes && !context.getDiagnostics().hasErrorOccurred()) {
      for (FunctionDecl* getter : uninstantiated_getters(*marks_)) {
        compiler_.getSema().InstantiateFunctionDefinition(getter->getLocation(), getter);
        if (getter->doesThisDeclarationHaveABody()) {
          mark(*getter);
        }
      }
      for (FunctionDecl* function : unused_observers(*marks_)) {
        function->addAttr(UsedAttr::CreateImplicit(context));
        compiler_.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(function));
      }
    }
  }

  // The pattern `Type::name` matches a static member. Only here can it be seen that it was meant
  // for a field.
  void HandleTagDeclDefinition(TagDecl* type) override {
    const auto* record = dyn_cast<RecordDecl>(type);
    if (record == nullptr || marks_->settings().exclude_variables.empty()) {
      return;
    }
    for (const FieldDecl* field : record->fields()) {
      const std::string name =
          fmt::format("{}::{}", record->getName().str(), field->getName().str());
      if (marks_->settings().excludes_by_scope(name)) {
        report(type->getASTContext().getDiagnostics(), DiagnosticsEngine::Error,
               fmt::format("exclude-variable cannot name a field as {}; write {}", name,
                           field->getName().str()),
               field->getLocation());
      }
    }
  }

private:
  void mark(FunctionDecl& function) {
    if (!function.getASTContext().getDiagnostics().hasErrorOccurred()) {
      marks_->add(function);
    }
  }

  CompilerInstance& compiler_;
  std::shared_ptr<Marks> marks_;
};

/// Notes the numbers that __LINE__ gives, so that a message that only moves is no change.
class LineWatcher : public PPCallbacks {
public:
  LineWatcher(const CompilerInstance& compiler, std::shared_ptr<Marks> marks)
      : compiler_(compiler), marks_(std::move(marks)) {}

  void MacroExpands(const Token& name, const MacroDefinition& /*definition*/, SourceRange /*range*/,
                    const MacroArgs* /*arguments*/) override {
    if (name.getIdentifierInfo()->isStr("__LINE__")) {
      const SourceManager& sources = compiler_.getSourceManager();
      const SourceLocation end = sources.getExpansionRange(name.getLocation()).getEnd();
      // An assertion's line number is printed only as the program dies.
      if (!sources.isInSystemHeader(end) &&
          !sources.isInSystemHeader(sources.getSpellingLoc(name.getLocation()))) {
        marks_->line_numbers[file_of(end, compiler_.getASTContext())].insert(
            static_cast<int>(sources.getPresumedLineNumber(end)));
      }
    }
  }

private:
  const CompilerInstance& compiler_;
  std::shared_ptr<Marks> marks_;
};

/// The second pass.
void lower(llvm::Module& module, const Marks& marks, Lowering options) {
  try {
    std::optional<EnforcedSpec> enforced;
    if (const std::string& spec = marks.settings().enforce; !spec.empty()) {
      options.enforced = &enforced.emplace(spec, marks.settings().checks_sequences);
    }
    lower_marks(module, marks, options);
    llvm::errs() << (enforced ? enforced->stale_notes() : "");
  } catch (const Error& error) {
    module.getContext().emitError(llvm::Twine("tacit: ") + error.what());
  }
}

Settings settings_of(const CompilerInstance& compiler, const std::vector<std::string>& arguments) {
  Settings settings;
  for (const std::string& argument : arguments) {
    settings.apply(argument);
  }
  for (const HeaderSearchOptions::Entry& entry : compiler.getHeaderSearchOpts().UserEntries) {
    const bool is_user_code = entry.Group == frontend::Quoted || entry.Group == frontend::Angled;
    if (std::error_code ignored; !is_user_code) {
      settings.system_folders.push_back(std::filesystem::weakly_canonical(entry.Path, ignored));
    }
  }
  return settings;
}

bool generates_code(const CompilerInstance& compiler) {
  return llvm::is_contained(
      {frontend::EmitObj, frontend::EmitAssembly, frontend::EmitBC, frontend::EmitLLVM},
      compiler.getFrontendOpts().ProgramAction);
}

/// Warns of what will be left as it is. Returns whether the rest can be instrumented.
bool can_instrument(const CompilerInstance& compiler) {
  const auto warn = [&](const std::string& text) {
    report(compiler.getDiagnostics(), DiagnosticsEngine::Warning,
           compiler.getCodeGenOpts().MainFileName + ": " + text);
  };
  if (const llvm::Triple& target = compiler.getTarget().getTriple(); !is_supported(target)) {
    warn("not instrumented: the target is " + target.str() +
         ", and tacit needs Linux on x86-64 or AArch64");
    return false;
  }
  if (compiler.getLangOpts().ObjC) {
    warn("Objective-C methods are not instrumented");
  }
  return true;
}

class Plugin : public PluginASTAction {
protected:
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance& compiler,
                 const std::vector<std::string>& arguments) override {
    try {
      settings_ = settings_of(compiler, arguments);
    } catch (const Error& error) {
      report(compiler.getDiagnostics(), DiagnosticsEngine::Error, error.what());
      return false;
    }
    return generates_code(compiler) && can_instrument(compiler);
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler,
                                                 StringRef /*file*/) override {
    auto marks = std::make_shared<Marks>(settings_);
    CodeGenOptions& generation = compiler.getCodeGenOpts();
    const Lowering options{.optimizes = generation.OptimizationLevel > 0,
                           .has_exceptions = compiler.getLangOpts().CXXExceptions != 0};
    generation.ClearASTBeforeBackend = 0; // only functions that reach the IR are planned
    run_first([marks, options](llvm::Module& module) { lower(module, *marks, options); },
              generation);
    marks->discarded.watch(compiler.getPreprocessor());
    if (settings_.observes) {
      compiler.getPreprocessor().addPPCallbacks(std::make_unique<LineWatcher>(compiler, marks));
    }
    return std::make_unique<Marker>(compiler, marks);
  }

private:
  Settings settings_;
};

/// Another Clang may load the plugin without complaint, and would then crash in it.
[[gnu::constructor(101)]] void require_matching_clang() {
  const std::string version = getClangFullVersion();
  if (version.find("version " CLANG_VERSION_MAJOR_STRING ".") == std::string::npos) {
    fmt::print(stderr,
               "tacit: error: tacit needs Clang {0}, and this is {1}; install it with 'apt install "
               "clang-{0}'\n",
               CLANG_VERSION_MAJOR, version);
    std::_Exit(2);
  }
}

const FrontendPluginRegistry::Add<Plugin> registration("tacit", "record variables for tacit");

} // namespace
} // namespace tacit::instrumenter
