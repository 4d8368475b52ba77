// Gets at the IR that Clang generates, before anything else does.
#pragma once

#include <functional>

namespace clang {
class CodeGenOptions;
} // namespace clang

namespace llvm {
class Module;
} // namespace llvm

namespace tacit::instrumenter {

using ModulePass = std::function<void(llvm::Module&)>;

/// Has the compilation with these options run `pass` once, before any optimisation.
void run_first(ModulePass pass, clang::CodeGenOptions& options);

} // namespace tacit::instrumenter
