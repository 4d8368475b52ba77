#pragma once

#include <string_view>

namespace llvm {
class Module;
} // namespace llvm

namespace tacit::instrumenter {

/// Adds the constructor that connects a file's probes to the runtime, and its destructor.
/// Unless it has checks, every reference is weak, so the file links with or without the runtime.
void add_attachment(llvm::Module& module, std::string_view catalogue, bool has_checks);

} // namespace tacit::instrumenter
