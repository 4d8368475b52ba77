#include "instrumenter/lower/counters.h"

#include "abi/fuzzing.h"
#include "base/text.h"
#include "instrumenter/lower/guard.h"
#include "instrumenter/lower/registration.h"
#include "instrumenter/lower/undefined.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <map>

namespace tacit::instrumenter {

using namespace base;
using namespace llvm;

uint64_t BlockCounters::hash_of(const Value& operand, const Instruction& user) {
  constexpr size_t longest_word = 32;
  if (const auto* number = dyn_cast<ConstantInt>(&operand)) {
    const uint64_t value = number->getValue().getLimitedValue();
    if (isa<ICmpInst, SwitchInst>(user) && value != 0) {
      words_.emplace(reinterpret_cast<const char*>(&value), divideCeil(bit_width(value), 8));
    }
    // A new field moves the others, and changes nothing that the code does.
    return isa<GetElementPtrInst>(user) && user.getNumOperands() > 2 ? 0 : value;
  }
  if (const auto* real = dyn_cast<ConstantFP>(&operand)) {
    return real->getValue().bitcastToAPInt().getLimitedValue();
  }
  if (const auto* variable = dyn_cast<GlobalVariable>(&operand);
      variable != nullptr && variable->isConstant() && variable->hasInitializer()) {
    const auto* data = dyn_cast<ConstantDataSequential>(variable->getInitializer());
    if (data != nullptr && data->isCString() && !data->getAsCString().empty() &&
        data->getNumElements() <= longest_word) {
      // Its terminator tells it from a number, whose last byte is never 0.
      words_.emplace(data->getAsString());
    }
    return data == nullptr ? 0 : hash_text(data->getRawDataValues());
  }
  const auto* global = dyn_cast<GlobalValue>(&operand);
  return global != nullptr && !global->hasPrivateLinkage() ? hash_text(global->getName()) : 0;
}

uint64_t BlockCounters::hash_of(const BasicBlock& block) {
  uint64_t hash = 0;
  for (const Instruction& instruction : block) {
    if (isa<AllocaInst>(instruction) || instruction.isLifetimeStartOrEnd()) {
      continue;
    }
    const auto* comparison = dyn_cast<CmpInst>(&instruction);
    hash = mix_hash(hash, instruction.getOpcode() << 8U |
                              (comparison == nullptr ? 0 : comparison->getPredicate()));
    for (const Value* operand : instruction.operand_values()) {
      hash = mix_hash(hash, hash_of(*operand, instruction));
    }
  }
  return hash;
}

uint64_t BlockCounters::add_to(Function& function) {
  const size_t first = hashes_.size();
  counts_ = counts_ != nullptr ? counts_ : add_unsized_array(*function.getParent());
  function.removeFnAttr(Attribute::Memory);
  SplitAllCriticalEdges(function, CriticalEdgeSplittingOptions().setIgnoreUnreachableDests());
  DenseMap<const BasicBlock*, uint64_t> contents;
  for (const BasicBlock& block : function) {
    contents[&block] = hash_of(block);
  }
  const SmallVector<Instruction*> own(make_pointer_range(instructions(function)));
  std::map<uint64_t, uint64_t> namesakes;
  for (BasicBlock& block : function) {
    uint64_t hash = mix_hash(hash_text(function.getName()), contents[&block]);
    for (const BasicBlock* earlier : predecessors(&block)) {
      hash += mix_hash(contents[earlier], GetSuccessorNumber(earlier, &block));
    }
    IRBuilder<> builder(&block, block.getFirstNonPHIOrDbgOrAlloca());
    Value* count = builder.CreateConstGEP1_64(builder.getInt8Ty(), counts_, hashes_.size());
    Value* before = unchecked(builder.CreateLoad(builder.getInt8Ty(), count));
    unchecked(builder.CreateStore(
        builder.CreateBinaryIntrinsic(Intrinsic::uadd_sat, before, builder.getInt8(1)), count));
    hashes_.push_back(mix_hash(hash, namesakes[hash]++) & ~abi::result_bit);
  }
  add_digest_of_results(function);
  count_undefined(counts_undefined_ ? ArrayRef(own) : ArrayRef<Instruction*>());
  return hashes_[first];
}

void BlockCounters::count_undefined(ArrayRef<Instruction*> instructions) {
  uint64_t number = 0;
  for (Instruction* instruction : instructions) {
    IRBuilder<> builder(instruction);
    if (Value* test = is_undefined(*instruction, builder)) {
      Value* count = builder.CreateConstGEP1_64(builder.getInt8Ty(), counts_, hashes_.size());
      Value* before = unchecked(builder.CreateLoad(builder.getInt8Ty(), count));
      Value* now = builder.CreateZExt(builder.CreateFreeze(test), builder.getInt8Ty());
      unchecked(builder.CreateStore(builder.CreateOr(before, now), count));
      hashes_.push_back(mix_hash(hash_text(instruction->getFunction()->getName()), ++number) |
                        abi::undefined_bits);
    }
  }
}

// A change without a branch takes the same path through the blocks, but shows in the results.
void BlockCounters::add_digest_of_results(Function& function) {
  constexpr uint64_t scatter = 0x9E37'79B9'7F4A'7C15;
  constexpr unsigned to_top_byte = 56;
  constexpr uint8_t odd_factor = 5;
  const Type* type = function.getReturnType();
  if (!type->isIntegerTy() && !type->isFloatTy() && !type->isDoubleTy()) {
    return;
  }
  for (BasicBlock& block : function) {
    auto* exit = dyn_cast<ReturnInst>(block.getTerminator());
    if (exit == nullptr || block.getTerminatingMustTailCall() != nullptr) {
      continue;
    }
    IRBuilder<> builder(exit);
    Value* bits = builder.CreateBitCast(builder.CreateFreeze(exit->getReturnValue()),
                                        builder.getIntNTy(type->getScalarSizeInBits()));
    Value* scattered = builder.CreateMul(builder.CreateZExtOrTrunc(bits, builder.getInt64Ty()),
                                         builder.getInt64(scatter));
    Value* byte =
        builder.CreateTrunc(builder.CreateLShr(scattered, to_top_byte), builder.getInt8Ty());
    Value* digest = builder.CreateConstGEP1_64(builder.getInt8Ty(), counts_, hashes_.size());
    Value* before = unchecked(builder.CreateLoad(builder.getInt8Ty(), digest));
    unchecked(builder.CreateStore(
        builder.CreateAdd(builder.CreateMul(before, builder.getInt8(odd_factor)), byte), digest));
  }
  hashes_.push_back((hash_text(function.getName()) & ~abi::undefined_bits) | abi::result_bit);
}

void BlockCounters::finish() {
  if (counts_ == nullptr) {
    return;
  }
  Module& module = *counts_->getParent();
  IRBuilder<> builder(module.getContext());
  std::string words;
  for (const std::string& word : words_) {
    words += static_cast<char>(word.size()) + word;
  }
  Constant* description = ConstantStruct::getAnon(
      {ConstantPointerNull::get(builder.getPtrTy()), replace_by_zeros(counts_, hashes_.size()),
       add_global(module, ConstantDataArray::get(module.getContext(), hashes_),
                  /*is_constant=*/true),
       builder.getInt64(hashes_.size()),
       add_global(module, ConstantDataArray::getString(module.getContext(), words),
                  /*is_constant=*/true),
       builder.getInt64(words.size())});
  register_with(abi::counters_symbol, Moment::load,
                *add_global(module, description, /*is_constant=*/false));
}

} // namespace tacit::instrumenter
