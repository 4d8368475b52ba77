// The core's arithmetic in IR. Integers are as wide as their results can be, and LLVM narrows them
// again where it can.
#pragma once

#include "spec/core/terms.h"

#include <llvm/IR/IRBuilder.h>

namespace tacit::instrumenter {

using llvm::CmpInst;
using llvm::Value;

/// A check that shifts left by more than this is not evaluated.
inline constexpr unsigned max_shift = 128;

struct Number {
  Value* value;      ///< a double, or a signed integer
  unsigned bits = 0; ///< how many bits the integer needs; 0 for a double

  [[nodiscard]] bool is_real() const { return bits == 0; }
};

inline CmpInst::Predicate predicate_of(spec::Op op, bool is_real) {
  switch (op) {
  case spec::Op::less:
    return is_real ? CmpInst::FCMP_OLT : CmpInst::ICMP_SLT;
  case spec::Op::less_equal:
    return is_real ? CmpInst::FCMP_OLE : CmpInst::ICMP_SLE;
  case spec::Op::greater:
    return is_real ? CmpInst::FCMP_OGT : CmpInst::ICMP_SGT;
  case spec::Op::greater_equal:
    return is_real ? CmpInst::FCMP_OGE : CmpInst::ICMP_SGE;
  case spec::Op::equal:
    return is_real ? CmpInst::FCMP_OEQ : CmpInst::ICMP_EQ;
  default:
    return is_real ? CmpInst::FCMP_ONE : CmpInst::ICMP_NE;
  }
}

inline llvm::Instruction::BinaryOps instruction_of(spec::Op op, bool is_real) {
  using llvm::Instruction;
  switch (op) {
  case spec::Op::add:
    return is_real ? Instruction::FAdd : Instruction::Add;
  case spec::Op::subtract:
    return is_real ? Instruction::FSub : Instruction::Sub;
  case spec::Op::multiply:
    return is_real ? Instruction::FMul : Instruction::Mul;
  case spec::Op::divide:
    return is_real ? Instruction::FDiv : Instruction::SDiv;
  case spec::Op::remainder:
    return Instruction::SRem;
  case spec::Op::shift_left:
    return Instruction::Shl;
  case spec::Op::shift_right:
    return Instruction::AShr;
  case spec::Op::bit_and:
    return Instruction::And;
  case spec::Op::bit_or:
    return Instruction::Or;
  default:
    return Instruction::Xor;
  }
}

class Numbers {
public:
  explicit Numbers(llvm::IRBuilder<>& builder) : b_(builder) {}

  Value* widened(const Number& a, unsigned bits) {
    return a.is_real() ? a.value : b_.CreateSExtOrTrunc(a.value, type_for(bits));
  }

  Number constant(spec::Wide value) {
    const llvm::APInt wide(128, {static_cast<uint64_t>(value), static_cast<uint64_t>(value >> 64)});
    const unsigned bits = wide.getSignificantBits();
    return {b_.getInt(wide.sextOrTrunc(type_for(bits)->getBitWidth())), bits};
  }

  /// Converts the 64 bits that a column holds. A signed integer needs only `bits` of them.
  Number from_bits(Value* word, abi::Number number, unsigned bits = 64) {
    if (number == abi::Number::real) {
      return {b_.CreateBitCast(word, b_.getDoubleTy())};
    }
    return number == abi::Number::plain ? Number{word, std::min(bits, 64U)}
                                        : Number{b_.CreateZExt(word, type_for(65)), 65};
  }

  Number to_real(const Number& a) {
    return {a.is_real() ? a.value : b_.CreateSIToFP(a.value, b_.getDoubleTy())};
  }

  Value* compared(const Number& a, spec::Op op, const Number& b) {
    const unsigned bits = std::max(a.bits, b.bits);
    return b_.CreateCmp(predicate_of(op, a.is_real()), widened(a, bits), widened(b, bits));
  }

  Number chosen(Value* test, const Number& a, const Number& b) {
    const unsigned bits = std::max(a.bits, b.bits);
    return {b_.CreateSelect(test, widened(a, bits), widened(b, bits)), bits};
  }

  Number arithmetic(const Number& a, spec::Op op, const Number& b) {
    if (a.is_real()) {
      return {b_.CreateBinOp(instruction_of(op, true), a.value, b.value)};
    }
    if (spec::is_shift(op)) {
      return shift(a, op, b);
    }
    const unsigned bits = op == spec::Op::multiply
                              ? a.bits + b.bits
                              : std::max(a.bits, b.bits) + (spec::is_bitwise(op) ? 0 : 1);
    Value* right = widened(b, bits);
    if (op == spec::Op::divide || op == spec::Op::remainder) {
      right = b_.CreateSelect(b_.CreateIsNull(right), widened(constant(1), bits), right);
    }
    return {b_.CreateBinOp(instruction_of(op, false), widened(a, bits), right), bits};
  }

private:
  llvm::IntegerType* type_for(unsigned bits) { return b_.getIntNTy(llvm::alignTo(bits, 64)); }

  Number shift(const Number& a, spec::Op op, const Number& b) {
    unsigned most = a.bits - 1;
    if (op == spec::Op::shift_left) {
      const auto* known = llvm::dyn_cast<llvm::ConstantInt>(b.value);
      most = known != nullptr ? known->getLimitedValue(max_shift) : max_shift;
    }
    const unsigned bits = a.bits + (op == spec::Op::shift_left ? most : 0);
    Value* by = b_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, widened(b, bits),
                                         widened(constant(most), bits));
    return {b_.CreateBinOp(instruction_of(op, false), widened(a, bits), by), bits};
  }

  llvm::IRBuilder<>& b_;
};

} // namespace tacit::instrumenter
