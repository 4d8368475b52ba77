// Prepares a module for `--api`: lets the runtime log the calls of its public functions, and
// describes it. See abi/api.h.
#pragma once

#include "instrumenter/lower/frame.h"
#include "instrumenter/lower/marks.h"

#include <memory>

namespace tacit::instrumenter {

class CallHooks {
public:
  CallHooks(llvm::Module& module, const Marks& marks);
  ~CallHooks();

  /// `first_block` is the hash of the function's entry block, as BlockCounters computed it.
  void add_to(llvm::Function& function, const Marked& marked, uint64_t first_block);
  void finish();

private:
  class Builder;
  std::unique_ptr<Builder> builder_;
};

} // namespace tacit::instrumenter
