// The Clang plugin. It marks functions just before code is generated for them, and registers the
// IR pass that turns the marks into probes.
#include "base/error.h"
#include "instrumenter/enforce/enforced.h"
#include "instrumenter/lowering.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Basic/Version.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>

namespace tacit::instrumenter {

using namespace base;

namespace {

using namespace clang;

class ProbePass : public llvm::PassInfoMixin<ProbePass> {
public:
  ProbePass(std::shared_ptr<const Marks> marks, Lowering options)
      : marks_(std::move(marks)), options_(options) {}

  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& /*analyses*/) {
    try {
      std::optional<Enforced> enforced;
      if (const std::string& spec = marks_->settings().enforce; !spec.empty()) {
        options_.enforced = &enforced.emplace(spec, marks_->settings().checks_sequences);
      }
      lower_marks(module, *marks_, options_);
      llvm::errs() << (enforced ? enforced->stale_notes() : "");
    } catch (const Error& error) {
      module.getContext().emitError(llvm::Twine("tacit: ") + error.what());
    }
    return llvm::PreservedAnalyses::none();
  }

  static bool isRequired() { return true; } // NOLINT(readability-identifier-naming): LLVM's name

private:
  std::shared_ptr<const Marks> marks_;
  Lowering options_;
};

class Marker : public ASTConsumer {
public:
  explicit Marker(std::shared_ptr<Marks> marks) : marks_(std::move(marks)) {}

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
  }

private:
  void mark(FunctionDecl& function) {
    if (!function.getASTContext().getDiagnostics().hasErrorOccurred()) {
      marks_->add(function);
    }
  }

  std::shared_ptr<Marks> marks_;
};

bool generates_code(const CompilerInstance& compiler) {
  const frontend::ActionKind action = compiler.getFrontendOpts().ProgramAction;
  return !compiler.getCodeGenOpts().DisableLLVMPasses &&
         (action == frontend::EmitObj || action == frontend::EmitAssembly ||
          action == frontend::EmitBC || action == frontend::EmitLLVM);
}

class Plugin : public PluginASTAction {
protected:
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance& compiler,
                 const std::vector<std::string>& arguments) override {
    DiagnosticsEngine& diagnostics = compiler.getDiagnostics();
    try {
      for (const std::string& argument : arguments) {
        settings_.apply(argument);
      }
    } catch (const Error& error) {
      diagnostics.Report(diagnostics.getCustomDiagID(DiagnosticsEngine::Error, "tacit: %0"))
          << error.what();
      return false;
    }
    for (const HeaderSearchOptions::Entry& entry : compiler.getHeaderSearchOpts().UserEntries) {
      if (std::error_code ignored; entry.Group > frontend::IndexHeaderMap) {
        settings_.system_folders.push_back(std::filesystem::weakly_canonical(entry.Path, ignored));
      }
    }
    const llvm::Triple& target = compiler.getTarget().getTriple();
    return generates_code(compiler) && target.isOSLinux() && target.isArch64Bit() &&
           !target.isX32();
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler,
                                                 StringRef /*file*/) override {
    auto marks = std::make_shared<Marks>(settings_);
    CodeGenOptions& generation = compiler.getCodeGenOpts();
    const Lowering options{.optimizes = generation.OptimizationLevel > 0,
                           .has_exceptions = compiler.getLangOpts().CXXExceptions != 0};
    generation.ClearASTBeforeBackend = 0; // only functions that reach the IR are planned
    generation.PassBuilderCallbacks.emplace_back([marks, options](llvm::PassBuilder& passes) {
      passes.registerPipelineStartEPCallback(
          [marks, options](llvm::ModulePassManager& pipeline, llvm::OptimizationLevel /*level*/) {
            pipeline.addPass(ProbePass(marks, options));
          });
    });
    return std::make_unique<Marker>(marks);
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
