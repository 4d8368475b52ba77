// Hooks into Clang's pass pipeline, to see the IR before any other pass does.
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

/// Makes the compilation with these options run `pass` once, before any optimisation.
void run_first(ModulePass pass, clang::CodeGenOptions& options);

} // namespace tacit::instrumenter
