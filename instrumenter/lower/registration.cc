#include "instrumenter/lower/registration.h"

#include "instrumenter/lower/guard.h"

#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace tacit::instrumenter {

using namespace llvm;

void register_with(StringRef symbol, Moment moment, GlobalVariable& description) {
  constexpr int priority = 2; // before the program's constructors, and after its destructors
  Module& module = *description.getParent();
  IRBuilder<> builder(module.getContext());
  FunctionCallee callee =
      module.getOrInsertFunction(symbol, builder.getVoidTy(), builder.getPtrTy());
  cast<Function>(callee.getCallee())->setLinkage(GlobalValue::ExternalWeakLinkage);
  Function* function =
      Function::createWithDefaultAttr(FunctionType::get(builder.getVoidTy(), /*isVarArg=*/false),
                                      GlobalValue::InternalLinkage, 0, "tacit.register", &module);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", function));
  builder.SetInsertPoint(when_set(callee.getCallee(), builder.CreateRetVoid()));
  builder.CreateCall(callee, &description);
  (moment == Moment::load ? appendToGlobalCtors : appendToGlobalDtors)(module, function, priority,
                                                                       nullptr);
}

GlobalVariable* add_stand_in(Module& module) {
  return add_global(module, IRBuilder<>(module.getContext()).getInt8(0), /*is_constant=*/false);
}

GlobalVariable* replace_by_zeros(GlobalVariable* stand_in, size_t bytes) {
  Type* type = ArrayType::get(stand_in->getValueType(), alignTo(bytes, sizeof(uint64_t)));
  GlobalVariable* zeros =
      add_global(*stand_in->getParent(), Constant::getNullValue(type), /*is_constant=*/false);
  stand_in->replaceAllUsesWith(zeros);
  stand_in->eraseFromParent();
  return zeros;
}

} // namespace tacit::instrumenter
