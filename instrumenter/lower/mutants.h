// Compiles every mutant of a function in, beside the original. The runtime chooses at most one.
#pragma once

#include "base/byte_writer.h"

#include <llvm/IR/IRBuilder.h>

#include <map>

namespace tacit::instrumenter {

class Mutator {
public:
  struct Subject {
    std::string name;
    std::string file;
    uint64_t code; ///< see trace::Listed
  };
  void add_to(llvm::Function& function, Subject subject);
  /// Adds an abi::Mutants to the module, if it has any.
  void finish();

private:
  /// Describes a mutant, notes whether it would matter, and returns whether it is the chosen one.
  llvm::Value* add(llvm::IRBuilder<>& builder, std::string_view kind, const std::string& change,
                   llvm::Value* infects);
  /// The original value, or the other if that mutant is chosen.
  llvm::Value* choose(llvm::IRBuilder<>& builder, std::string_view kind, const std::string& change,
                      llvm::Value* original, llvm::Value* other);
  void replace_operator(llvm::Instruction& instruction);
  void replace_operands(llvm::Instruction& instruction);
  void drop(llvm::Instruction& instruction);

  Subject subject_;
  uint64_t name_hash_ = 0;
  llvm::DebugLoc place_;
  std::map<std::string, uint64_t> namesakes_;
  llvm::GlobalVariable* description_ = nullptr;
  llvm::GlobalVariable* infected_ = nullptr;
  std::vector<uint64_t> ids_;
  base::ByteWriter descriptions_;
  uint64_t hash_ = 0;
};

} // namespace tacit::instrumenter
