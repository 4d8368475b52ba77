#include "instrumenter/lower/guard.h"

#include "abi/probes.h"
#include "base/clang_versions.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace tacit::instrumenter {

using namespace llvm;

GlobalVariable* probes_pointer(Module& module) {
  PointerType* type = PointerType::getUnqual(module.getContext());
  auto* pointer = cast<GlobalVariable>(module.getOrInsertGlobal(abi::probes_symbol, type));
  if (pointer->isDeclaration()) {
    pointer->setInitializer(ConstantPointerNull::get(type));
    pointer->setLinkage(GlobalValue::WeakAnyLinkage);
    pointer->setVisibility(GlobalValue::HiddenVisibility);
  }
  return pointer;
}

GlobalVariable* add_global(Module& module, Constant* contents, bool is_constant) {
  auto* global = new GlobalVariable(module, contents->getType(), is_constant,
                                    GlobalValue::PrivateLinkage, contents, "tacit.data");
  global->setAlignment(Align(alignof(uint64_t)));
  GlobalValue::SanitizerMetadata exempt;
  exempt.NoAddress = exempt.NoHWAddress = 1;
  global->setSanitizerMetadata(exempt);
  return global;
}

Value* load_probes(IRBuilder<>& builder) {
  return unchecked(builder.CreateLoad(builder.getPtrTy(),
                                      probes_pointer(*builder.GetInsertBlock()->getModule())));
}

Instruction* when_set(Value* value, Instruction* place) {
  IRBuilder<> builder(place);
  Instruction* end =
      SplitBlockAndInsertIfThen(builder.CreateIsNotNull(value), place, /*Unreachable=*/false,
                                base::unlikely_weights(MDBuilder(place->getContext())));
  if (DISubprogram* scope = place->getFunction()->getSubprogram();
      scope != nullptr && !end->getDebugLoc()) {
    end->setDebugLoc(DILocation::get(place->getContext(), 0, 0, scope));
  }
  return end;
}

Instruction* when_recording(Instruction* place) {
  IRBuilder<> builder(place);
  return when_set(load_probes(builder), place);
}

Instruction* when_recorded(AllocaInst* token, Instruction* place) {
  IRBuilder<> builder(place);
  Value* call = builder.CreateLoad(builder.getInt64Ty(), token);
  return when_set(builder.CreateICmpSGT(call, builder.getInt64(0)), place);
}

CallInst* call_runtime(IRBuilder<>& builder, size_t entry, Type* result,
                       ArrayRef<Value*> arguments) {
  SmallVector<Type*> types;
  for (const Value* argument : arguments) {
    types.push_back(argument->getType());
  }
  Value* slot =
      builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), load_probes(builder), entry);
  CallInst* call =
      builder.CreateCall(FunctionType::get(result, types, /*isVarArg=*/false),
                         unchecked(builder.CreateLoad(builder.getPtrTy(), slot)), arguments);
  call->setCallingConv(CallingConv::PreserveMost);
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::Cold);
  for (unsigned i = 0; i < types.size(); ++i) {
    if (types[i]->isPointerTy()) {
      base::mark_not_captured(*call, i);
    }
  }
  return call;
}

} // namespace tacit::instrumenter
