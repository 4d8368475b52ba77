// The call graph of one module, and what follows from it for probes.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/InstrTypes.h>

namespace tacit::instrumenter {

class CallGraph {
public:
  /// The module must still have its marks.
  explicit CallGraph(const llvm::Module& module);

  /// Whether an instrumented function may run before the call returns.
  [[nodiscard]] bool may_reach_probe(const llvm::CallBase& call) const;
  /// Whether the function's frame may be on the stack many times over: it is in a cycle of calls,
  /// or is likely to be inlined into one.
  [[nodiscard]] bool may_recur(const llvm::Function& function) const {
    return recurring_.contains(&function);
  }

private:
  llvm::DenseSet<const llvm::Function*> quiet_; ///< the functions that reach no probe
  llvm::DenseSet<const llvm::Function*> recurring_;
};

} // namespace tacit::instrumenter
