#include "instrumenter/lower/mutants.h"

#include "abi/mutants.h"
#include "base/text.h"
#include "instrumenter/lower/guard.h"
#include "instrumenter/lower/registration.h"

#include <fmt/core.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <span>

namespace tacit::instrumenter {

using namespace base;
using namespace llvm;

namespace {

struct Swap {
  unsigned from;
  unsigned to;
  const char* change;
};

constexpr auto comparisons = std::to_array<Swap>({
    {CmpInst::ICMP_EQ, CmpInst::ICMP_NE, "a test for equality was negated"},
    {CmpInst::ICMP_NE, CmpInst::ICMP_EQ, "a test for inequality was negated"},
    {CmpInst::ICMP_SLT, CmpInst::ICMP_SLE, "< became <="},
    {CmpInst::ICMP_ULT, CmpInst::ICMP_ULE, "< became <="},
    {CmpInst::FCMP_OLT, CmpInst::FCMP_OLE, "< became <="},
    {CmpInst::ICMP_SLE, CmpInst::ICMP_SLT, "<= became <"},
    {CmpInst::ICMP_ULE, CmpInst::ICMP_ULT, "<= became <"},
    {CmpInst::FCMP_OLE, CmpInst::FCMP_OLT, "<= became <"},
    {CmpInst::ICMP_SGT, CmpInst::ICMP_SGE, "> became >="},
    {CmpInst::ICMP_UGT, CmpInst::ICMP_UGE, "> became >="},
    {CmpInst::FCMP_OGT, CmpInst::FCMP_OGE, "> became >="},
    {CmpInst::ICMP_SGE, CmpInst::ICMP_SGT, ">= became >"},
    {CmpInst::ICMP_UGE, CmpInst::ICMP_UGT, ">= became >"},
    {CmpInst::FCMP_OGE, CmpInst::FCMP_OGT, ">= became >"},
});

/// Both are always computed, so none may trap where the original would not.
constexpr auto operators = std::to_array<Swap>({
    {Instruction::Add, Instruction::Sub, "a step or a sum went the other way"},
    {Instruction::FAdd, Instruction::FSub, "+ became -"},
    {Instruction::Sub, Instruction::Add, "- became +"},
    {Instruction::FSub, Instruction::FAdd, "- became +"},
    {Instruction::Mul, Instruction::Add, "* became +"},
    {Instruction::FMul, Instruction::FDiv, "* became /"},
    {Instruction::SDiv, Instruction::Mul, "/ became *"},
    {Instruction::UDiv, Instruction::Mul, "/ became *"},
    {Instruction::FDiv, Instruction::FMul, "/ became *"},
    {Instruction::SRem, Instruction::SDiv, "% became /"},
    {Instruction::URem, Instruction::UDiv, "% became /"},
    {Instruction::Shl, Instruction::LShr, "<< became >>"},
    {Instruction::LShr, Instruction::Shl, ">> became <<"},
    {Instruction::AShr, Instruction::Shl, ">> became <<"},
    {Instruction::And, Instruction::Or, "& became |"},
    {Instruction::Or, Instruction::And, "| became &"},
});

const Swap* swap_for(const Instruction& instruction) {
  const auto* comparison = dyn_cast<CmpInst>(&instruction);
  const std::span<const Swap> swaps =
      comparison != nullptr ? std::span<const Swap>(comparisons) : operators;
  const auto found = std::ranges::find(
      swaps, comparison != nullptr ? comparison->getPredicate() : instruction.getOpcode(),
      &Swap::from);
  // The compiler divides a difference of pointers by their size.
  const bool is_exact = isa<PossiblyExactOperator>(instruction) && instruction.isExact();
  return found == swaps.end() || is_exact || instruction.getType()->isVectorTy() ? nullptr
                                                                                 : &*found;
}

bool is_from_source(const Instruction& instruction) {
  const DebugLoc& place = instruction.getDebugLoc();
  const auto* call = dyn_cast<CallInst>(&instruction);
  return place && place.getLine() != 0 && !isa<IntrinsicInst>(instruction) &&
         !instruction.hasMetadata(LLVMContext::MD_nosanitize) &&
         (call == nullptr || (!call->isInlineAsm() && !call->isMustTailCall())) &&
         instruction.getParent()->getTerminatingMustTailCall() == nullptr;
}

/// Empty for a call that the source does not spell out, or cannot do without.
std::string name_of_callee(const CallBase& call) {
  const Function* callee = call.getCalledFunction();
  if (callee == nullptr) {
    return "a function pointer";
  }
  const std::string symbol = callee->getName().str();
  ItaniumPartialDemangler demangler;
  if (call.doesNotReturn() || symbol.starts_with("__") ||
      (!demangler.partialDemangle(symbol.c_str()) && demangler.isCtorOrDtor())) {
    return "";
  }
  return demangle(symbol).substr(0, demangle(symbol).find('('));
}

} // namespace

Value* Mutator::add(IRBuilder<>& builder, std::string_view kind, const std::string& change,
                    Value* infects) {
  Value* flag = builder.CreateConstGEP1_64(builder.getInt8Ty(), infected_, ids_.size());
  Value* before = unchecked(builder.CreateLoad(builder.getInt8Ty(), flag));
  unchecked(
      builder.CreateStore(builder.CreateOr(before, builder.CreateZExt(builder.CreateFreeze(infects),
                                                                      builder.getInt8Ty())),
                          flag));
  // Ten hex digits, which stay the same when code moves.
  ids_.push_back(mix_hash(hash_text(change, name_hash_), namesakes_[change]++) >> 24U);
  hash_ = mix_hash(mix_hash(hash_, ids_.back()), subject_.code);
  for (const std::string_view text :
       std::initializer_list<std::string_view>{subject_.file, subject_.name, kind, change}) {
    descriptions_.sized(text);
  }
  descriptions_.varint(place_.getLine());
  descriptions_.varint(place_.getCol());
  return builder.CreateICmpEQ(unchecked(builder.CreateLoad(builder.getInt64Ty(), description_)),
                              builder.getInt64(ids_.size()));
}

Value* Mutator::choose(IRBuilder<>& builder, std::string_view kind, const std::string& change,
                       Value* original, Value* other) {
  Value* differs = original->getType()->isFloatingPointTy() ? builder.CreateFCmpUNE(original, other)
                                                            : builder.CreateICmpNE(original, other);
  return builder.CreateSelect(add(builder, kind, change, differs), other, original);
}

void Mutator::replace_operator(Instruction& instruction) {
  const Swap* swap = swap_for(instruction);
  if (swap == nullptr) {
    return;
  }
  const SmallVector<Use*> uses(make_pointer_range(instruction.uses()));
  IRBuilder<> builder(instruction.getNextNode());
  Value* a = instruction.getOperand(0);
  Value* b = instruction.getOperand(1);
  const bool compares = isa<CmpInst>(instruction);
  Value* other = compares
                     ? builder.CreateCmp(static_cast<CmpInst::Predicate>(swap->to), a, b)
                     : builder.CreateBinOp(static_cast<Instruction::BinaryOps>(swap->to), a, b);
  Value* chosen =
      choose(builder, compares ? "comparison" : "arithmetic", swap->change, &instruction, other);
  for (Use* use : uses) {
    use->set(chosen);
  }
}

void Mutator::replace_operands(Instruction& instruction) {
  IRBuilder<> builder(&instruction);
  if (auto* branch = dyn_cast<BranchInst>(&instruction);
      branch != nullptr && branch->isConditional()) {
    branch->setCondition(choose(builder, "condition", "a condition became false",
                                branch->getCondition(), builder.getFalse()));
    return;
  }
  const auto* call = dyn_cast<CallBase>(&instruction);
  const bool takes_constants =
      isa<StoreInst, ICmpInst>(instruction) || (call != nullptr && !name_of_callee(*call).empty());
  for (Use& operand : instruction.operands()) {
    const auto* number = dyn_cast<ConstantInt>(operand);
    const auto one_more = [&] {
      return builder.CreateAdd(operand, ConstantInt::get(operand->getType(), 1));
    };
    if (isa<ReturnInst>(instruction) && operand->getType()->isIntegerTy()) {
      operand.set(choose(builder, "result",
                         operand->getType()->isIntegerTy(1) ? "the result was negated"
                                                            : "the result became 1 more",
                         operand, one_more()));
    } else if (takes_constants && number != nullptr && number->getBitWidth() <= 64 &&
               !(isa<ICmpInst>(instruction) && cast<ICmpInst>(instruction).isEquality() &&
                 number->isZero())) {
      const int64_t value = number->getSExtValue();
      const std::string change =
          number->getBitWidth() == 1
              ? "a truth value was negated"
              : fmt::format("{} became {}", value,
                            static_cast<int64_t>(static_cast<uint64_t>(value) + 1));
      operand.set(choose(builder, "constant", change, operand, one_more()));
    }
  }
}

void Mutator::drop(Instruction& instruction) {
  const auto* store = dyn_cast<StoreInst>(&instruction);
  const auto* call = dyn_cast<CallInst>(&instruction);
  std::string change;
  // Without their first assignments, locals would hold garbage.
  if (store != nullptr && !isa<AllocaInst>(store->getPointerOperand())) {
    change = "an assignment was dropped";
  } else if (call != nullptr && call->use_empty() && !call->hasStructRetAttr() &&
             !name_of_callee(*call).empty()) {
    change = fmt::format("a call of {} was dropped", name_of_callee(*call));
  } else {
    return;
  }
  IRBuilder<> builder(&instruction);
  Value* stays = builder.CreateNot(
      add(builder, store != nullptr ? "statement" : "call", change, builder.getTrue()));
  instruction.moveBefore(SplitBlockAndInsertIfThen(stays, &instruction, /*Unreachable=*/false));
}

void Mutator::add_to(Function& function, Subject subject) {
  if (description_ == nullptr) {
    description_ = add_stand_in(*function.getParent());
    infected_ = add_stand_in(*function.getParent());
  }
  subject_ = std::move(subject);
  name_hash_ = hash_text(function.getName(), hash_text(sys::path::filename(subject_.file)));
  namesakes_.clear();
  function.removeFnAttr(Attribute::Memory);
  const SmallVector<Instruction*> originals(
      make_pointer_range(make_filter_range(instructions(function), is_from_source)));
  for (Instruction* instruction : originals) {
    place_ = instruction->getDebugLoc();
    replace_operands(*instruction);
    replace_operator(*instruction);
    drop(*instruction);
  }
}

void Mutator::finish() {
  if (description_ == nullptr) {
    return;
  }
  Module& module = *description_->getParent();
  IRBuilder<> builder(module.getContext());
  Constant* contents = ConstantStruct::getAnon(
      {builder.getInt64(0), builder.getInt64(ids_.size()),
       add_global(module, ConstantDataArray::get(module.getContext(), ids_), /*is_constant=*/true),
       replace_by_zeros(infected_, ids_.size()),
       add_global(module, ConstantDataArray::getString(module.getContext(), descriptions_.bytes),
                  /*is_constant=*/true),
       builder.getInt64(descriptions_.bytes.size()), builder.getInt64(hash_)});
  GlobalVariable* description = add_global(module, contents, /*is_constant=*/false);
  description_->replaceAllUsesWith(description);
  description_->eraseFromParent();
  register_with(abi::mutants_begin_symbol, Moment::load, *description);
  register_with(abi::mutants_end_symbol, Moment::unload, *description);
}

} // namespace tacit::instrumenter
