// Tells the runtime which linked objects a function reads and changes. Probes and compiled-in
// checks both use this.
#pragma once

#include "instrumenter/lower/frame.h"

namespace tacit::instrumenter {

/// The constants of one module that describe linked types.
class LinkedTypeTable {
public:
  /// What receives a type's samples, a probe or a check: see abi::LinkedType. Unused fields are
  /// null.
  struct SampleSink {
    std::vector<abi::Column> columns;
    llvm::Constant* description = nullptr;
    llvm::Constant* number = nullptr;
    llvm::Constant* check = nullptr;
  };
  using MakeSink = std::function<SampleSink(const LinkedType&)>;

  LinkedTypeTable(llvm::Module& module, MakeSink make_sink)
      : module_(module), make_sink_(std::move(make_sink)) {}

  /// Adds an abi::Work. Only checks need a `file` and a `place`.
  llvm::Constant* describe(const Plan& plan, const std::string& file = "",
                           const std::string& place = "");

private:
  llvm::Constant* describe(const LinkedType* type);
  llvm::Constant* text(const std::string& contents);
  llvm::Constant* array(llvm::ArrayRef<llvm::Constant*> elements);
  llvm::Constant* or_null(llvm::Constant* pointer);

  llvm::Module& module_;
  MakeSink make_sink_;
  std::map<const LinkedType*, llvm::GlobalVariable*> types_;
  std::map<std::string, llvm::Constant*> texts_;
};

/// Emits the call that tells the runtime that setjmp has returned.
void note_resumption(llvm::IRBuilder<>& builder, const ProbeFrame& frame);

/// Before each use of a link, tells the runtime which object it is in. `guard` splits the block
/// before an instruction, and returns the end of the branch that runs when the runtime is active.
void note_touches(llvm::Function& function, const WorkPlan& work,
                  llvm::function_ref<llvm::Instruction*(llvm::Instruction*)> guard);

} // namespace tacit::instrumenter
