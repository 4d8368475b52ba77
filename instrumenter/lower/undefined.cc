#include "instrumenter/lower/undefined.h"

#include <cmath>

namespace tacit::instrumenter {
namespace {

using namespace llvm;

Value* overflows(Instruction& instruction, IRBuilder<>& builder) {
  const unsigned opcode = instruction.getOpcode();
  const Intrinsic::ID checked = opcode == Instruction::Add   ? Intrinsic::sadd_with_overflow
                                : opcode == Instruction::Sub ? Intrinsic::ssub_with_overflow
                                                             : Intrinsic::smul_with_overflow;
  return builder.CreateExtractValue(
      builder.CreateBinaryIntrinsic(checked, instruction.getOperand(0), instruction.getOperand(1)),
      1);
}

Value* does_not_fit(Instruction& conversion, IRBuilder<>& builder) {
  const bool is_signed = isa<FPToSIInst>(conversion);
  const auto bits = static_cast<int>(conversion.getType()->getIntegerBitWidth());
  const double end = std::ldexp(1.0, is_signed ? bits - 1 : bits);
  Value* real = conversion.getOperand(0);
  return builder.CreateOr(
      builder.CreateFCmpUGE(real, ConstantFP::get(real->getType(), end)),
      builder.CreateFCmpOLT(real, ConstantFP::get(real->getType(), is_signed ? -end : -0.999)));
}

/// An array of one element may stand for a longer one, and an address just past the end is valid.
Value* is_out_of_bounds(GetElementPtrInst& element, IRBuilder<>& builder) {
  const auto* array = dyn_cast<llvm::ArrayType>(element.getSourceElementType());
  if (array == nullptr || array->getNumElements() <= 1 || element.getNumIndices() != 2 ||
      isa<Constant>(element.getOperand(2))) {
    return nullptr;
  }
  const bool is_accessed = all_of(element.users(), [&](const User* each) {
    return getLoadStorePointerOperand(each) == &element;
  });
  Value* index = element.getOperand(2);
  return builder.CreateICmpUGT(
      index, ConstantInt::get(index->getType(), array->getNumElements() - (is_accessed ? 1 : 0)));
}

} // namespace

Value* is_undefined(Instruction& instruction, IRBuilder<>& builder) {
  if (auto* element = dyn_cast<GetElementPtrInst>(&instruction)) {
    return is_out_of_bounds(*element, builder);
  }
  if (!instruction.getType()->isIntegerTy()) {
    return nullptr;
  }
  if (instruction.isShift()) {
    Value* amount = instruction.getOperand(1);
    return isa<Constant>(amount)
               ? nullptr
               : builder.CreateICmpUGE(
                     amount,
                     ConstantInt::get(amount->getType(), amount->getType()->getIntegerBitWidth()));
  }
  if (isa<FPToSIInst, FPToUIInst>(instruction)) {
    return does_not_fit(instruction, builder);
  }
  return isa<BinaryOperator>(instruction) && isa<OverflowingBinaryOperator>(instruction) &&
                 instruction.hasNoSignedWrap()
             ? overflows(instruction, builder)
             : nullptr;
}

} // namespace tacit::instrumenter
