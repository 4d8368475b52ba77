// Puts the calls of abi::Hooks into a function.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace tacit::instrumenter {

/// Of the executable or library. Its functions do nothing until the runtime replaces them.
llvm::GlobalVariable* hooks_of(llvm::Module& module);

struct HookedArgument {
  llvm::Value* value = nullptr; ///< its address, unless it `is_value`; null if there is none
  unsigned copied_bytes = 0;    ///< if not 0, the frame gets a copy in place of the address
  bool is_value = false;
};

struct HookedFunction {
  llvm::Constant* slot;
  llvm::Instruction* entry; ///< where the parameters have their places
  bool may_cross;           ///< the interface
  bool counts_work;
  std::vector<HookedArgument> arguments;
};

void insert_hooks(llvm::Function& function, const HookedFunction& hooked);
/// For a function that the settings leave out.
void insert_exclusion_hook(const HookedFunction& hooked);
/// After each `catch` and `setjmp`, tells the runtime which calls are over.
void insert_resumptions(llvm::Function& function, llvm::Instruction* entry);
/// Before each piece of code from which the function cannot return.
void insert_giving_up(llvm::Function& function);

/// Arguments are counted with `this`, and without the place of the result.
struct StubPlan {
  unsigned object = 0;
  /// One that has no constant here, and is not the object, gets the stub's index.
  std::vector<llvm::Constant*> constants;
  std::optional<uint64_t> virtual_slot;
};

/// An abi::Stub that calls the function or, given a slot, the object's own of that type.
llvm::Function* make_stub(llvm::Function& function, const StubPlan& plan = {});

} // namespace tacit::instrumenter
