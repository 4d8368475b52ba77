#pragma once

#include "base/byte_writer.h"
#include "instrumenter/plan/plan.h"

#include <string_view>

namespace llvm {
class Constant;
class Module;
} // namespace llvm

namespace tacit::instrumenter {

/// Lists a function, and the files of its types, as trace::Listed entries.
void add_to_catalogue(const Plan& plan, uint64_t code, base::ByteWriter& catalogue);

/// The catalogue's entry for the source's constants. Call it before any probe is added. It reads
/// the IR, where macros are expanded, and sizes and enumerators are evaluated.
std::string list_literals(const llvm::Module& module);

/// Adds an abi::Catalogue to the module.
llvm::Constant* add_catalogue(llvm::Module& module, std::string_view contents);

/// Adds the constructor that connects a file's probes to the runtime, and its destructor.
/// Unless it has checks, every reference is weak, so the file links with or without the runtime.
void add_attachment(llvm::Module& module, std::string_view catalogue, llvm::Constant* observed,
                    bool has_checks);

} // namespace tacit::instrumenter
