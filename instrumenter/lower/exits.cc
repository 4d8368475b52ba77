#include "instrumenter/lower/exits.h"
#include "base/clang_versions.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace tacit::instrumenter {
namespace {

using namespace llvm;

bool only_moves_values(const Instruction& instruction) {
  if (const Value* address = getLoadStorePointerOperand(&instruction)) {
    return isa<AllocaInst>(address->stripInBoundsConstantOffsets());
  }
  return isa<PHINode, CastInst, GetElementPtrInst, ExtractValueInst, ICmpInst>(instruction) ||
         instruction.isLifetimeStartOrEnd() || instruction.isDebugOrPseudoInst();
}

/// Before optimisation, a result still travels to the `ret` through variables and cleanups.
bool leads_to_return(const Instruction* from, int blocks_left) {
  while (!from->isTerminator() && only_moves_values(*from)) {
    from = from->getNextNode();
  }
  const auto* branch = dyn_cast<BranchInst>(from);
  if (blocks_left == 0 ||
      !(isa<SwitchInst>(from) || (branch != nullptr && branch->isUnconditional()))) {
    return isa<ReturnInst>(from);
  }
  // Clang's cleanups switch on where to go next. The program's own switches have other operands.
  if (isa<SwitchInst>(from) && !isa<LoadInst>(from->getOperand(0))) {
    return false;
  }
  return from->getNumSuccessors() <= 4 && any_of(successors(from), [&](const BasicBlock* next) {
           return leads_to_return(&next->front(), blocks_left - 1);
         });
}

bool is_plain_call(const CallInst* call) {
  return call != nullptr && !isa<IntrinsicInst>(call) && !call->isInlineAsm() &&
         !call->isMustTailCall();
}

bool catches_everything(const LandingPadInst& pad) {
  for (unsigned i = 0; i < pad.getNumClauses(); ++i) {
    if (pad.isFilter(i) || pad.getClause(i)->isNullValue()) {
      return true;
    }
  }
  return false;
}

} // namespace

std::vector<CallInst*> keep_tail_calls(Function& function, AllocaInst* token) {
  constexpr int max_blocks = 8;
  std::vector<CallInst*> calls;
  for (Instruction& instruction : instructions(function)) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (is_plain_call(call) && !call->canReturnTwice() && !call->cannotDuplicate() &&
        !call->hasFnAttr(Attribute::AlwaysInline) &&
        leads_to_return(call->getNextNode(), max_blocks)) {
      calls.push_back(call);
    }
  }
  for (CallInst* dormant : calls) {
    IRBuilder<> builder(dormant);
    Instruction* after = dormant->getNextNode();
    Instruction* if_recording = nullptr;
    Instruction* if_dormant = nullptr;
    SplitBlockAndInsertIfThenElse(
        builder.CreateIsNotNull(builder.CreateLoad(builder.getInt64Ty(), token)), dormant,
        &if_recording, &if_dormant, base::unlikely_weights(MDBuilder(function.getContext())));
    auto* recording = cast<CallInst>(dormant->clone());
    recording->insertBefore(if_recording);
    recording->addFnAttr(Attribute::NoMerge);
    recording->addFnAttr(Attribute::NoInline);
    dormant->moveBefore(if_dormant);
    if (!dormant->getType()->isVoidTy()) {
      PHINode* result = PHINode::Create(dormant->getType(), 2, "", after);
      dormant->replaceAllUsesWith(result);
      result->addIncoming(recording, recording->getParent());
      result->addIncoming(dormant, dormant->getParent());
    }
  }
  return calls;
}

void route_exceptions(Function& function, ArrayRef<CallInst*> spared) {
  std::vector<CallInst*> throwing;
  for (Instruction& instruction : instructions(function)) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (is_plain_call(call) && !call->doesNotThrow() && !is_contained(spared, call)) {
      throwing.push_back(call);
    } else if (auto* pad = dyn_cast<LandingPadInst>(&instruction);
               pad != nullptr && !catches_everything(*pad)) {
      pad->setCleanup(true);
    }
  }
  if (throwing.empty()) {
    return;
  }
  IRBuilder<> builder(BasicBlock::Create(function.getContext(), "tacit.unwind", &function));
  if (!function.hasPersonalityFn()) {
    FunctionType* type = FunctionType::get(builder.getInt32Ty(), /*isVarArg=*/true);
    function.setPersonalityFn(cast<Constant>(
        function.getParent()->getOrInsertFunction("__gxx_personality_v0", type).getCallee()));
  }
  LandingPadInst* pad =
      builder.CreateLandingPad(StructType::get(builder.getPtrTy(), builder.getInt32Ty()), 0);
  pad->setCleanup(true);
  builder.CreateResume(pad);
  for (CallInst* call : throwing) {
    changeToInvokeAndSplitBasicBlock(call, pad->getParent());
  }
}

std::vector<Instruction*> exits_of(Function& function) {
  std::vector<Instruction*> exits;
  for (BasicBlock& block : function) {
    if (CallInst* tail = block.getTerminatingMustTailCall()) {
      exits.push_back(tail);
    } else if (isa<ReturnInst, ResumeInst>(block.getTerminator())) {
      exits.push_back(block.getTerminator());
    }
  }
  return exits;
}

} // namespace tacit::instrumenter
