#include "instrumenter/lower/registration.h"

#include "abi/wire.h"
#include "instrumenter/lower/guard.h"

#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <dlfcn.h>

namespace tacit::instrumenter {

using namespace llvm;

namespace {

Constant* weak_reference(Module& module, StringRef name, FunctionType* type) {
  if (GlobalValue* known = module.getNamedValue(name)) {
    return known;
  }
  return Function::Create(type, GlobalValue::ExternalWeakLinkage, name, module);
}

BasicBlock* add_block(const IRBuilder<>& builder) {
  return BasicBlock::Create(builder.getContext(), "", builder.GetInsertBlock()->getParent());
}

Value* require_pointer(IRBuilder<>& builder, Value* pointer, BasicBlock* otherwise) {
  BasicBlock* next = add_block(builder);
  builder.CreateCondBr(builder.CreateIsNotNull(pointer), next, otherwise);
  builder.SetInsertPoint(next);
  return pointer;
}

} // namespace

Value* find_in_runtime(IRBuilder<>& builder, StringRef symbol, FunctionType* type,
                       BasicBlock* otherwise) {
  Module& module = *otherwise->getModule();
  const auto call_or_give_up = [&](StringRef name, ArrayRef<Value*> arguments) {
    SmallVector<Type*> types;
    for (const Value* argument : arguments) {
      types.push_back(argument->getType());
    }
    FunctionType* own = FunctionType::get(builder.getPtrTy(), types, /*isVarArg=*/false);
    Value* callee = require_pointer(builder, weak_reference(module, name, own), otherwise);
    return require_pointer(builder, builder.CreateCall(own, callee, arguments), otherwise);
  };
  Constant* linked = weak_reference(module, symbol, type);
  BasicBlock* found = add_block(builder);
  BasicBlock* load = add_block(builder);
  PHINode* function = IRBuilder<>(found).CreatePHI(builder.getPtrTy(), 2);
  function->addIncoming(linked, builder.GetInsertBlock());
  builder.CreateCondBr(builder.CreateIsNotNull(linked), found, load);

  builder.SetInsertPoint(load);
  Value* path =
      call_or_give_up("secure_getenv", {builder.CreateGlobalString(abi::runtime_variable)});
  Value* library = call_or_give_up("dlopen", {path, builder.getInt32(RTLD_NOW)});
  Value* loaded = call_or_give_up("dlsym", {library, builder.CreateGlobalString(symbol)});
  function->addIncoming(loaded, builder.GetInsertBlock());
  builder.CreateBr(found);
  builder.SetInsertPoint(found);
  return function;
}

void register_with(StringRef symbol, Moment moment, GlobalVariable& description) {
  constexpr int priority = 2; // before the program's constructors, and after its destructors
  Module& module = *description.getParent();
  IRBuilder<> builder(module.getContext());
  Function* function =
      Function::createWithDefaultAttr(FunctionType::get(builder.getVoidTy(), /*isVarArg=*/false),
                                      GlobalValue::InternalLinkage, 0, "tacit.register", &module);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", function));
  BasicBlock* end = add_block(builder);
  IRBuilder<>(end).CreateRetVoid();
  FunctionType* type = FunctionType::get(builder.getVoidTy(), builder.getPtrTy(), false);
  builder.CreateCall(type, find_in_runtime(builder, symbol, type, end), &description);
  builder.CreateBr(end);
  (moment == Moment::load ? appendToGlobalCtors : appendToGlobalDtors)(module, function, priority,
                                                                       nullptr);
}

GlobalVariable* add_unsized_array(Module& module) {
  return add_global(module, IRBuilder<>(module.getContext()).getInt8(0), /*is_constant=*/false);
}

GlobalVariable* replace_by_zeros(GlobalVariable* unsized, size_t bytes) {
  Type* type = ArrayType::get(unsized->getValueType(), alignTo(bytes, sizeof(uint64_t)));
  GlobalVariable* zeros =
      add_global(*unsized->getParent(), Constant::getNullValue(type), /*is_constant=*/false);
  unsized->replaceAllUsesWith(zeros);
  unsized->eraseFromParent();
  return zeros;
}

} // namespace tacit::instrumenter
