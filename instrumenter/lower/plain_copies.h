// Probes make a frame larger even when dormant, and keep a recursion from becoming a loop, so a
// deep recursion could overflow the stack where a plain build does not. Such a function is
// therefore compiled twice. The copy without probes takes its name, and begins by handing the call
// to the other if the program is recording.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/InstrTypes.h>

#include <utility>
#include <vector>

namespace tacit::instrumenter {

class PlainCopies {
public:
  /// Clones the function, unless it cannot be compiled twice. Call it before probes are added.
  void add(llvm::Function& function);
  /// Puts each copy in the place of its function.
  void install();

private:
  struct Pair {
    llvm::Function* probed;
    llvm::Function* plain;
  };

  /// The calls between probed functions, which can skip the plain copies.
  [[nodiscard]] std::vector<std::pair<llvm::CallBase*, llvm::Function*>> direct_calls() const;

  std::vector<Pair> pairs_;
};

} // namespace tacit::instrumenter
