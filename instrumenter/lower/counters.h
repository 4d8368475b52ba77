// Counts how often each basic block runs, for `tacit fuzz`. This happens before any optimisation,
// so two versions have the same blocks wherever they have the same code.
#pragma once

#include <llvm/IR/Module.h>

#include <set>

namespace tacit::instrumenter {

class BlockCounters {
public:
  explicit BlockCounters(bool counts_undefined) : counts_undefined_(counts_undefined) {}

  /// Returns the hash of its first block.
  uint64_t add_to(llvm::Function& function);
  /// Adds an abi::Counters to the module, if any block is counted.
  void finish();

private:
  void add_digest_of_results(llvm::Function& function);
  void count_undefined(llvm::ArrayRef<llvm::Instruction*> instructions);
  uint64_t hash_of(const llvm::BasicBlock& block);
  uint64_t hash_of(const llvm::Value& operand, const llvm::Instruction& user);

  bool counts_undefined_;
  llvm::GlobalVariable* counts_ = nullptr;
  std::vector<uint64_t> hashes_;
  std::set<std::string> words_;
};

} // namespace tacit::instrumenter
