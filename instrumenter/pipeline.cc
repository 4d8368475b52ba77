#include "instrumenter/pipeline.h"

#include <clang/Basic/CodeGenOptions.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>

#include <utility>

namespace tacit::instrumenter {
namespace {

using namespace llvm;

struct RequiredPass : PassInfoMixin<RequiredPass> {
  explicit RequiredPass(ModulePass body) : pass(std::move(body)) {}

  PreservedAnalyses run(Module& module, ModuleAnalysisManager& /*analyses*/) const {
    pass(module);
    return PreservedAnalyses::none();
  }

  static bool isRequired() { return true; } // NOLINT(readability-identifier-naming): LLVM's name

  ModulePass pass;
};

void add_to_pipeline(const ModulePass& pass, PassBuilder& builder) {
  builder.registerPipelineStartEPCallback(
      [pass](ModulePassManager& pipeline, OptimizationLevel /*level*/) {
        pipeline.addPass(RequiredPass(pass));
      });
}

/// For a compilation that builds no pipeline, where the first pass is the verifier. Nothing has
/// been analysed by then, so an instrumentation callback can safely change the module.
void add_before_verifier(ModulePass pass, PassBuilder& builder) {
  builder.getPassInstrumentationCallbacks()->registerBeforeNonSkippedPassCallback(
      [pending = std::move(pass)](StringRef /*name*/, Any unit) mutable {
        if (const Module** module = any_cast<const Module*>(&unit); module != nullptr && pending) {
          std::exchange(pending, nullptr)(const_cast<Module&>(**module));
        }
      });
}

} // namespace

void run_first(ModulePass pass, clang::CodeGenOptions& options) {
  // -save-temps writes the IR untouched, and optimises it in another process, which has no AST.
  const bool has_pipeline = options.DisableLLVMPasses == 0;
  if (!has_pipeline) {
    options.VerifyModule = 1;
  }
  options.PassBuilderCallbacks.emplace_back(
      [body = std::move(pass), has_pipeline](PassBuilder& builder) {
        if (has_pipeline) {
          add_to_pipeline(body, builder);
        } else {
          add_before_verifier(body, builder);
        }
      });
}

} // namespace tacit::instrumenter
