// A hook is one call, with no branch around it, which keeps the build nearly as fast as a plain
// one.
#include "instrumenter/lower/hooks.h"

#include "abi/observed_code.h"
#include "instrumenter/lower/exits.h"
#include "instrumenter/lower/guard.h"
#include "instrumenter/lower/purity.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace tacit::instrumenter {
namespace {

using namespace llvm;

/// Copying or scanning so many bytes counts as one iteration of a loop.
constexpr unsigned bytes_per_iteration = 16;

CallInst* call_hook(IRBuilder<>& builder, size_t offset, Type* result, ArrayRef<Value*> arguments) {
  SmallVector<Type*> types;
  for (const Value* argument : arguments) {
    types.push_back(argument->getType());
  }
  Value* place = builder.CreateConstInBoundsGEP1_64(
      builder.getInt8Ty(), hooks_of(*builder.GetInsertBlock()->getModule()), offset);
  CallInst* call =
      builder.CreateCall(FunctionType::get(result, types, /*isVarArg=*/false),
                         unchecked(builder.CreateLoad(builder.getPtrTy(), place)), arguments);
  call->setDoesNotThrow();
  return call;
}

AllocaInst* add_local(Function& function, Type* type) {
  return IRBuilder<>(&function.getEntryBlock().front()).CreateAlloca(type);
}

Value* fill_frame(IRBuilder<>& builder, Function& function, ArrayRef<HookedArgument> arguments) {
  Value* frame = add_local(function, ArrayType::get(builder.getInt64Ty(), arguments.size() + 1));
  for (size_t i = 0; i < arguments.size(); ++i) {
    const HookedArgument& each = arguments[i];
    Value* word = each.value != nullptr ? each.value : builder.getInt64(0);
    if (each.copied_bytes != 0 && !each.is_value) {
      word = builder.CreateZExt(unchecked(builder.CreateAlignedLoad(
                                    builder.getIntNTy(8 * each.copied_bytes), word, Align())),
                                builder.getInt64Ty());
    }
    unchecked(builder.CreateStore(
        word, builder.CreateConstInBoundsGEP1_64(builder.getInt64Ty(), frame, i)));
  }
  return frame;
}

/// Functions such as `strlen` hide a loop, which often makes a cost quadratic.
Value* bytes_scanned_by(Instruction& instruction) {
  if (auto* copy = dyn_cast<MemTransferInst>(&instruction)) {
    return isa<Constant>(copy->getLength()) ? nullptr : copy->getLength();
  }
  auto* call = dyn_cast<CallInst>(&instruction);
  return call != nullptr && call->getCalledOperand()->getName() == "strlen" &&
                 call->getType()->isIntegerTy() && !call->isMustTailCall()
             ? call
             : nullptr;
}

/// Returns the variable that counts the iterations, or null if there is nothing to count.
AllocaInst* count_iterations(Function& function) {
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> edges;
  FindFunctionBackedges(function, edges);
  SmallSetVector<Instruction*, 8> places;
  for (const auto& [from, to] : edges) {
    places.insert(const_cast<Instruction*>(from->getTerminator()));
  }
  for (Instruction& instruction : instructions(function)) {
    if (bytes_scanned_by(instruction) != nullptr) {
      places.insert(&instruction);
    }
  }
  if (places.empty()) {
    return nullptr;
  }
  AllocaInst* iterations = add_local(function, Type::getInt64Ty(function.getContext()));
  IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  builder.CreateStore(builder.getInt64(0), iterations);
  for (Instruction* place : places) {
    Value* bytes = bytes_scanned_by(*place);
    builder.SetInsertPoint(bytes == nullptr ? place : place->getNextNode());
    Value* more = bytes == nullptr
                      ? builder.getInt64(1)
                      : builder.CreateUDiv(builder.CreateZExt(bytes, builder.getInt64Ty()),
                                           builder.getInt64(bytes_per_iteration));
    Value* sum = builder.CreateAdd(builder.CreateLoad(builder.getInt64Ty(), iterations), more);
    builder.CreateStore(sum, iterations);
    if (bytes == nullptr) {
      builder.SetInsertPoint(when_set(
          builder.CreateICmpUGE(sum, builder.getInt64(abi::iterations_per_report)), place));
      call_hook(builder, offsetof(abi::Hooks, iterations), builder.getVoidTy(), {sum});
      builder.CreateStore(builder.getInt64(0), iterations);
    }
  }
  return iterations;
}

/// A result in registers has the layout that it has in memory.
void store_result(IRBuilder<>& builder, Value* result, Value* place) {
  if (result->getType()->isIntegerTy(1)) {
    result = builder.CreateZExt(result, builder.getInt8Ty());
  }
  unchecked(builder.CreateAlignedStore(result, place, Align()));
}

Function* new_helper(Module& module, FunctionType* type, GlobalValue::LinkageTypes linkage,
                     const Twine& name) {
  Function* function = Function::createWithDefaultAttr(type, linkage, 0, name, &module);
  function->addFnAttr(Attribute::DisableSanitizerInstrumentation);
  BasicBlock::Create(module.getContext(), "", function);
  return function;
}

} // namespace

Value* address_of_result(IRBuilder<>& builder, Function& function, Instruction* exit) {
  auto* returned = dyn_cast<ReturnInst>(exit);
  if (function.hasStructRetAttr()) {
    return function.getArg(0);
  }
  if (returned == nullptr || returned->getReturnValue() == nullptr) {
    return ConstantPointerNull::get(builder.getPtrTy());
  }
  Value* place = add_local(function, function.getReturnType());
  store_result(builder, returned->getReturnValue(), place);
  return place;
}

GlobalVariable* hooks_of(Module& module) {
  if (GlobalVariable* known = module.getNamedGlobal(abi::hooks_symbol)) {
    return known;
  }
  IRBuilder<> builder(module.getContext());
  Comdat* group = module.getOrInsertComdat(abi::hooks_symbol);
  Function* nothing = new_helper(module, FunctionType::get(builder.getInt64Ty(), false),
                                 GlobalValue::InternalLinkage, "tacit.no_hook");
  nothing->setComdat(group);
  builder.SetInsertPoint(&nothing->front());
  builder.CreateRet(builder.getInt64(UINT64_MAX));
  const SmallVector<Constant*> entries(sizeof(abi::Hooks) / sizeof(void*), nothing);
  GlobalVariable* hooks =
      add_global(module, ConstantStruct::getAnon(entries), /*is_constant=*/false);
  hooks->setName(abi::hooks_symbol);
  hooks->setLinkage(GlobalValue::WeakAnyLinkage);
  hooks->setVisibility(GlobalValue::HiddenVisibility);
  hooks->setComdat(group);
  return hooks;
}

void insert_hooks(Function& function, const HookedFunction& hooked) {
  function.removeFnAttr(Attribute::Memory);
  AllocaInst* iterations = hooked.counts_work ? count_iterations(function) : nullptr;
  IRBuilder<> builder(hooked.entry);
  Value* null = ConstantPointerNull::get(builder.getPtrTy());
  Value* frame = hooked.may_cross ? fill_frame(builder, function, hooked.arguments) : null;
  Value* level =
      call_hook(builder, offsetof(abi::Hooks, enter), builder.getInt64Ty(), {hooked.slot, frame});
  for (Instruction* exit : exits_of(function)) {
    if (!isa<ResumeInst>(exit)) { // whoever catches the exception tells of it
      builder.SetInsertPoint(exit);
      Value* result = hooked.may_cross ? address_of_result(builder, function, exit) : null;
      Value* rest = builder.getInt64(0);
      rest = iterations != nullptr ? builder.CreateLoad(builder.getInt64Ty(), iterations) : rest;
      call_hook(builder, offsetof(abi::Hooks, leave), builder.getVoidTy(),
                {hooked.slot, level, rest, result});
    }
  }
}

void insert_exclusion_hook(const HookedFunction& hooked) {
  hooked.entry->getFunction()->removeFnAttr(Attribute::Memory);
  IRBuilder<> builder(hooked.entry);
  call_hook(builder, offsetof(abi::Hooks, enter_excluded), builder.getVoidTy(), {hooked.slot});
}

void insert_resumptions(Function& function, Instruction* entry) {
  SmallVector<CallInst*> places;
  for (Instruction& instruction : instructions(function)) {
    auto* call = dyn_cast<CallInst>(&instruction);
    const StringRef name = call == nullptr ? "" : call->getCalledOperand()->getName();
    if (name == "__cxa_begin_catch" || (name.contains("setjmp") && call->canReturnTwice())) {
      places.push_back(call);
    }
  }
  if (places.empty()) {
    return;
  }
  // A function's own `try` may catch what is thrown before its body, so this is in a variable.
  IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  AllocaInst* level = add_local(function, builder.getInt64Ty());
  builder.CreateStore(builder.getInt64(UINT64_MAX), level);
  builder.SetInsertPoint(entry);
  builder.CreateStore(call_hook(builder, offsetof(abi::Hooks, level), builder.getInt64Ty(), {}),
                      level);
  for (CallInst* call : places) {
    builder.SetInsertPoint(call->getNextNode());
    Value* exception = call->canReturnTwice() ? ConstantPointerNull::get(builder.getPtrTy())
                                              : call->getArgOperand(0);
    call_hook(builder, offsetof(abi::Hooks, resume), builder.getVoidTy(),
              {builder.CreateLoad(builder.getInt64Ty(), level), exception});
  }
}

void insert_noreturn_hooks(Function& function) {
  const auto returning = returning_blocks(function);
  for (BasicBlock& block : function) {
    if (!returning.contains(&block) && !block.isLandingPad() &&
        any_of(predecessors(&block),
               [&](const BasicBlock* each) { return returning.contains(each); })) {
      IRBuilder<> builder(&*block.getFirstInsertionPt());
      call_hook(builder, offsetof(abi::Hooks, gives_up), builder.getVoidTy(), {});
    }
  }
}

Function* make_stub(Function& function, const StubPlan& plan) {
  IRBuilder<> builder(function.getContext());
  Function* stub = new_helper(
      *function.getParent(),
      FunctionType::get(builder.getVoidTy(),
                        {builder.getPtrTy(), builder.getInt64Ty(), builder.getPtrTy()}, false),
      GlobalValue::InternalLinkage, "tacit.stub");
  builder.SetInsertPoint(&stub->front());
  SmallVector<Value*> arguments;
  if (function.hasStructRetAttr()) {
    arguments.push_back(stub->getArg(2));
  }
  for (unsigned i = 0; arguments.size() < function.arg_size(); ++i) {
    Type* type = function.getArg(arguments.size())->getType();
    Value* given = i < plan.constants.size() ? plan.constants[i] : nullptr;
    given = i == plan.object ? stub->getArg(0) : given;
    arguments.push_back(given != nullptr      ? given
                        : type->isPointerTy() ? builder.CreateIntToPtr(stub->getArg(1), type)
                                              : builder.CreateTrunc(stub->getArg(1), type));
  }
  Value* callee = &function;
  if (plan.virtual_slot) {
    Type* pointer = builder.getPtrTy();
    callee = builder.CreateLoad(
        pointer, builder.CreateConstInBoundsGEP1_64(
                     pointer, builder.CreateLoad(pointer, stub->getArg(0)), *plan.virtual_slot));
  }
  CallInst* call = builder.CreateCall(function.getFunctionType(), callee, arguments);
  call->setCallingConv(function.getCallingConv());
  call->setAttributes(function.getAttributes().removeFnAttributes(function.getContext()));
  if (plan.virtual_slot) { // another class's objects may be smaller
    call->removeParamAttr(function.hasStructRetAttr() ? 1 : 0, Attribute::Dereferenceable);
    call->removeParamAttr(function.hasStructRetAttr() ? 1 : 0, Attribute::Alignment);
  }
  call->addFnAttr(Attribute::NoInline);
  if (!call->getType()->isVoidTy()) {
    store_result(builder, call, stub->getArg(2));
  }
  builder.CreateRetVoid();
  return stub;
}

} // namespace tacit::instrumenter
