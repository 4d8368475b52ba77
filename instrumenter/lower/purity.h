// Finds the functions that have no side effects, in IR that is not yet optimised.
//
// In a function with hooks, code that cannot reach a return, such as a failed assertion or a throw,
// is ignored: the runtime is told before it runs, and abandons the call.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/InstrTypes.h>

#include <map>
#include <set>
#include <vector>

namespace tacit::instrumenter {

struct Writes {
  bool anything = false;
  std::set<unsigned> parameters; ///< those whose targets it writes
  /// Callees in other files. The fields above are complete only if these write nothing.
  std::set<const llvm::Function*> callees;
  /// It may wait for others to write, on what is volatile or atomic, or the linker may replace a
  /// callee.
  bool is_uncertain = false;

  bool operator==(const Writes&) const = default;
  [[nodiscard]] bool is_nothing_but_result(const llvm::Function& function) const {
    return !anything &&
           parameters.size() <= (function.hasStructRetAttr() ? parameters.count(0) : 0);
  }
};

class Purity {
public:
  explicit Purity(std::set<const llvm::Function*> hooked) : hooked_(std::move(hooked)) {}

  const Writes& of(const llvm::Function& function);

private:
  Writes find_writes(const llvm::Function& function);
  void add_call(const llvm::CallBase& call, Writes& writes);

  std::set<const llvm::Function*> hooked_;
  std::map<const llvm::Function*, Writes> known_;
  /// What the outermost call of `of` has met. Their writes may still grow.
  std::vector<const llvm::Function*> unsettled_;
  std::set<const llvm::Function*> open_;
  bool has_met_cycle_ = false;
};

/// Those that, if they return, have changed nothing but their result, nor waited for a change.
std::set<const llvm::Function*> pure_functions(const llvm::Module& module);

/// The blocks from which a return can be reached.
llvm::SmallPtrSet<const llvm::BasicBlock*, 16> returning_blocks(const llvm::Function& function);

} // namespace tacit::instrumenter
