#include "instrumenter/lower/plain_copies.h"

#include "instrumenter/lower/guard.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace tacit::instrumenter {

using namespace llvm;

namespace {

/// Inline assembly may define a symbol, and the other instructions here would notice an extra
/// frame.
bool forbids_copy(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  return call != nullptr &&
         (call->isInlineAsm() || call->isMustTailCall() || call->cannotDuplicate() ||
          is_contained({Intrinsic::returnaddress, Intrinsic::addressofreturnaddress,
                        Intrinsic::frameaddress},
                       call->getIntrinsicID()));
}

bool can_copy(const Function& function) {
  return !function.isVarArg() && !function.hasOptNone() &&
         none_of(function, [](const BasicBlock& block) { return block.hasAddressTaken(); }) &&
         none_of(instructions(function), forbids_copy);
}

bool has_one_meaning(const Function& function) {
  return function.hasLinkOnceODRLinkage() || function.hasWeakODRLinkage() ||
         function.hasAvailableExternallyLinkage();
}

/// Gives the copy the function's symbol, and keeps the function from being seen outside.
void take_place(Function& plain, Function& probed) {
  plain.takeName(&probed);
  plain.setComdat(probed.getComdat());
  probed.replaceAllUsesWith(&plain);
  probed.setName(plain.getName() + ".probed");
  probed.removeFnAttr(Attribute::AlwaysInline);
  if (has_one_meaning(plain)) {
    probed.setLinkage(GlobalValue::LinkOnceODRLinkage);
    probed.setVisibility(GlobalValue::HiddenVisibility);
    probed.setComdat(probed.getParent()->getOrInsertComdat(probed.getName()));
  } else {
    probed.setLinkage(GlobalValue::InternalLinkage);
    probed.setComdat(nullptr);
  }
}

void forward_when_recording(Function& plain, Function& probed) {
  // A function that is said to be pure would lose its probes.
  plain.removeFnAttr(Attribute::Memory);
  Instruction* end = when_recording(&*plain.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  IRBuilder<> builder(end);
  const SmallVector<Value*> arguments(make_pointer_range(plain.args()));
  CallInst* call = builder.CreateCall(&probed, arguments);
  call->setCallingConv(probed.getCallingConv());
  call->setAttributes(probed.getAttributes().removeFnAttributes(plain.getContext()));
  call->addFnAttr(Attribute::NoInline);
  if (call->getType()->isVoidTy()) {
    builder.CreateRetVoid();
  } else {
    builder.CreateRet(call);
  }
  end->eraseFromParent();
}

} // namespace

void PlainCopies::add(Function& function) {
  if (can_copy(function)) {
    ValueToValueMapTy copied;
    pairs_.push_back({&function, CloneFunction(&function, copied)});
  }
}

std::vector<std::pair<CallBase*, Function*>> PlainCopies::direct_calls() const {
  DenseSet<const Function*> probed;
  for (const Pair& pair : pairs_) {
    probed.insert(pair.probed);
  }
  std::vector<std::pair<CallBase*, Function*>> calls;
  for (const Pair& pair : pairs_) {
    Function& callee = *pair.probed;
    const bool may_be_replaced =
        callee.isInterposable() || !(callee.isDSOLocal() || has_one_meaning(callee));
    for (const Use& use : callee.uses()) {
      if (auto* call = dyn_cast<CallBase>(use.getUser()); !may_be_replaced && call != nullptr &&
                                                          call->isCallee(&use) &&
                                                          probed.contains(call->getFunction())) {
        calls.emplace_back(call, &callee);
      }
    }
  }
  return calls;
}

void PlainCopies::install() {
  const auto calls = direct_calls();
  for (const auto& [probed, plain] : pairs_) {
    take_place(*plain, *probed);
    forward_when_recording(*plain, *probed);
  }
  for (const auto& [call, callee] : calls) {
    call->setCalledOperand(callee);
  }
}

} // namespace tacit::instrumenter
