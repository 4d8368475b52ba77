// Prepares a module for `tacit compare`: describes its functions and types, and hooks the
// functions.
#pragma once

#include "instrumenter/lower/frame.h"
#include "instrumenter/lower/marks.h"

#include <memory>

namespace tacit::instrumenter {

using MarkedFunctions = std::vector<std::pair<llvm::Function*, Marked>>;

class Observation {
public:
  /// Analyses the functions, which must not have been changed yet.
  Observation(llvm::Module& module, const Marks& marks, const MarkedFunctions& functions);
  ~Observation();

  void hook(llvm::Function& function, llvm::Instruction* entry);
  /// Returns the abi::ObservedModule.
  llvm::Constant* finish();

private:
  class Builder;
  std::unique_ptr<Builder> builder_;
};

} // namespace tacit::instrumenter
