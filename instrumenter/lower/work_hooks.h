// Tells the runtime what functions do to linked objects, with probes or with checks alike.
#pragma once

#include "instrumenter/lower/frame.h"

namespace tacit::instrumenter {

/// The constants of one module that describe linked types.
class LinkedTypeTable {
public:
  /// What takes the samples of a type: see abi::LinkedType. A null one stands for none.
  struct Taker {
    std::vector<abi::Column> columns;
    llvm::Constant* description = nullptr;
    llvm::Constant* number = nullptr;
    llvm::Constant* check = nullptr;
  };
  using MakeTaker = std::function<Taker(const LinkedType&)>;

  LinkedTypeTable(llvm::Module& module, MakeTaker make_taker)
      : module_(module), make_taker_(std::move(make_taker)) {}

  /// An abi::Work. Only checks need a `file` and a `place`.
  llvm::Constant* describe(const Plan& plan, const std::string& file = "",
                           const std::string& place = "");

private:
  llvm::Constant* describe(const LinkedType* type);
  llvm::Constant* text(const std::string& contents);
  llvm::Constant* array(llvm::ArrayRef<llvm::Constant*> elements);
  llvm::Constant* or_null(llvm::Constant* pointer);

  llvm::Module& module_;
  MakeTaker make_taker_;
  std::map<const LinkedType*, llvm::GlobalVariable*> types_;
  std::map<std::string, llvm::Constant*> texts_;
};

/// For just after setjmp has returned.
void note_resumption(llvm::IRBuilder<>& builder, const ProbeFrame& frame);

/// Before each use of a link, tells the runtime of its object. `guard` splits the block before an
/// instruction, and returns the end of the branch that is taken when the runtime listens.
void note_touches(llvm::Function& function, const WorkPlan& work,
                  llvm::function_ref<llvm::Instruction*(llvm::Instruction*)> guard);

} // namespace tacit::instrumenter
