// Inserts the calls of abi::Hooks, through which `tacit compare` follows a function.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace tacit::instrumenter {

/// The table of hooks of this executable or library. They do nothing until the runtime replaces
/// them.
llvm::GlobalVariable* hooks_of(llvm::Module& module);

struct HookedArgument {
  llvm::Value* value = nullptr; ///< its address, unless it `is_value`; null if there is none
  unsigned copied_bytes = 0;    ///< if not 0, the frame gets a copy in place of the address
  bool is_value = false;
};

struct HookedFunction {
  llvm::Constant* slot;
  llvm::Instruction* entry; ///< just after the parameters have been stored
  bool may_cross;           ///< whether a call of it may cross the library's interface
  bool counts_work;
  std::vector<HookedArgument> arguments;
};

/// The address of the result that the function returns at `exit`, which is copied to the stack if
/// it is in registers. A null pointer if there is none.
llvm::Value* address_of_result(llvm::IRBuilder<>& builder, llvm::Function& function,
                               llvm::Instruction* exit);

void insert_hooks(llvm::Function& function, const HookedFunction& hooked);
/// For a function that the settings leave out.
void insert_exclusion_hook(const HookedFunction& hooked);
/// Tells the runtime, after each `catch` and `setjmp`, which calls have ended.
void insert_resumptions(llvm::Function& function, llvm::Instruction* entry);
/// Tells the runtime when control enters code from which the function cannot return.
void insert_noreturn_hooks(llvm::Function& function);

/// Arguments are numbered with `this`, and without the hidden pointer to the result.
struct StubPlan {
  unsigned object = 0;
  /// An argument that has no constant here, and is not the object, gets the stub's index.
  std::vector<llvm::Constant*> constants;
  std::optional<uint64_t> virtual_slot;
};

/// Makes an abi::Stub that calls the function or, with a `virtual_slot`, the object's override of
/// it.
llvm::Function* make_stub(llvm::Function& function, const StubPlan& plan = {});

} // namespace tacit::instrumenter
