// Exact arithmetic in IR. Every value comes with a flag that says whether it is present. Integers
// are as wide as their results can be, and LLVM narrows them again where it can.
#pragma once

#include "instrumenter/enforce/check_code.h"

#include <cmath>

namespace tacit::instrumenter {

using llvm::CmpInst;
using llvm::Value;

/// A check that shifts left by more than this is not evaluated.
inline constexpr unsigned max_shift = 128;

struct Scalar {
  Value* value; ///< a double, or a signed integer
  Value* present;
  unsigned bits = 0; ///< 0 for a double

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

/// The arithmetic of Scalars.
class Numbers {
protected:
  explicit Numbers(llvm::IRBuilder<>& builder) : b_(builder) {}

  llvm::IntegerType* type_for(unsigned bits) { return b_.getIntNTy(llvm::alignTo(bits, 64)); }
  Value* widened(const Scalar& a, unsigned bits) {
    return b_.CreateSExtOrTrunc(a.value, type_for(bits));
  }
  Value* real_of(const Scalar& a) {
    return a.is_real() ? a.value : b_.CreateSIToFP(a.value, b_.getDoubleTy());
  }
  Value* both(Value* a, Value* b) { return b_.CreateAnd(a, b); }
  Scalar truth(Value* flag, Value* present) {
    return {b_.CreateZExt(flag, b_.getInt64Ty()), present, 2};
  }
  Scalar count(Value* value) { return {value, b_.getTrue(), 64}; }

  Scalar constant(spec::Wide value) {
    const llvm::APInt wide(128, {static_cast<uint64_t>(value), static_cast<uint64_t>(value >> 64)});
    const unsigned bits = wide.getSignificantBits();
    return {b_.getInt(wide.sextOrTrunc(type_for(bits)->getBitWidth())), b_.getTrue(), bits};
  }
  Scalar real_constant(double value) {
    return {llvm::ConstantFP::get(b_.getDoubleTy(), value), b_.getTrue()};
  }

  Scalar from_bits(const Operand& operand, const spec::Node& source) {
    if (source.type == spec::Type::real) {
      return {b_.CreateBitCast(operand.value, b_.getDoubleTy()), operand.present};
    }
    return source.is_unsigned
               ? Scalar{b_.CreateZExt(operand.value, type_for(65)), operand.present, 65}
               : Scalar{operand.value, operand.present, std::min(operand.bits, 64U)};
  }

  Value* is_true(const Scalar& a) {
    return a.is_real() ? b_.CreateFCmpUNE(a.value, real_constant(0).value)
                       : b_.CreateIsNotNull(a.value);
  }

  Value* compared(spec::Op op, const Scalar& a, const Scalar& b) {
    const unsigned bits = std::max(a.bits, b.bits);
    return a.is_real() || b.is_real()
               ? b_.CreateFCmp(predicate_of(op, true), real_of(a), real_of(b))
               : b_.CreateICmp(predicate_of(op, false), widened(a, bits), widened(b, bits));
  }
  Scalar comparison(spec::Op op, const Scalar& a, const Scalar& b) {
    return truth(compared(op, a, b), both(a.present, b.present));
  }

  Value* magnitude(Value* real) { return b_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, real); }
  Value* is_finite(Value* real) {
    return b_.CreateFCmpOLT(magnitude(real), real_constant(HUGE_VAL).value);
  }

  Scalar real_arithmetic(spec::Op op, const Scalar& a, const Scalar& b) {
    Value* x = real_of(a);
    Value* y = real_of(b);
    Value* present = both(a.present, b.present);
    if (op == spec::Op::min || op == spec::Op::max) { // a NaN wins
      Value* wins =
          b_.CreateOr(b_.CreateFCmpUNO(y, y),
                      op == spec::Op::min ? b_.CreateFCmpOLT(y, x) : b_.CreateFCmpOGT(y, x));
      return {b_.CreateSelect(wins, y, x), present};
    }
    return {op == spec::Op::add        ? b_.CreateFAdd(x, y)
            : op == spec::Op::subtract ? b_.CreateFSub(x, y)
            : op == spec::Op::multiply ? b_.CreateFMul(x, y)
                                       : b_.CreateFDiv(x, y),
            present};
  }

  Scalar shift(spec::Op op, const Scalar& a, const Scalar& b) {
    constexpr int evaluators_limit = 4096;
    const auto* known = llvm::dyn_cast<llvm::ConstantInt>(b.value);
    const unsigned most = op == spec::Op::shift_right ? a.bits - 1
                          : known != nullptr          ? known->getLimitedValue(max_shift)
                                                      : max_shift;
    const unsigned bits = a.bits + (op == spec::Op::shift_left ? most : 0);
    Value* valid = both(compared(spec::Op::greater_equal, b, constant(0)),
                        compared(spec::Op::less_equal, b,
                                 constant(op == spec::Op::shift_left ? most : evaluators_limit)));
    Value* by = b_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, widened(b, bits),
                                         widened(constant(most), bits));
    Value* x = widened(a, bits);
    return {op == spec::Op::shift_left ? b_.CreateShl(x, by) : b_.CreateAShr(x, by),
            both(valid, both(a.present, b.present)), bits};
  }

  Scalar arithmetic(spec::Op op, const Scalar& a, const Scalar& b) {
    if (a.is_real() || b.is_real()) {
      return real_arithmetic(op, a, b);
    }
    if (op == spec::Op::shift_left || op == spec::Op::shift_right) {
      return shift(op, a, b);
    }
    const unsigned bits = op == spec::Op::multiply
                              ? a.bits + b.bits
                              : std::max(a.bits, b.bits) + (op <= spec::Op::subtract ? 1 : 0);
    Value* x = widened(a, bits);
    Value* y = widened(b, bits);
    Value* present = both(a.present, b.present);
    switch (op) {
    case spec::Op::divide:
    case spec::Op::remainder: {
      Value* valid = b_.CreateIsNotNull(y);
      y = b_.CreateSelect(valid, y, widened(constant(1), bits));
      return {op == spec::Op::divide ? b_.CreateSDiv(x, y) : b_.CreateSRem(x, y),
              both(present, valid), bits};
    }
    case spec::Op::min:
    case spec::Op::max:
      return {b_.CreateBinaryIntrinsic(
                  op == spec::Op::min ? llvm::Intrinsic::smin : llvm::Intrinsic::smax, x, y),
              present, bits};
    default:
      using Code = llvm::Instruction;
      return {b_.CreateBinOp(op == spec::Op::add        ? Code::Add
                             : op == spec::Op::subtract ? Code::Sub
                             : op == spec::Op::multiply ? Code::Mul
                             : op == spec::Op::bit_and  ? Code::And
                             : op == spec::Op::bit_or   ? Code::Or
                                                        : Code::Xor,
                             x, y),
              present, bits};
    }
  }

  Scalar unary(spec::Op op, const Scalar& a) {
    switch (op) {
    case spec::Op::logical_not:
      return truth(b_.CreateNot(is_true(a)), a.present);
    case spec::Op::finite:
      return truth(is_finite(real_of(a)), a.present);
    case spec::Op::power_of_two: {
      const Scalar others =
          arithmetic(spec::Op::bit_and, a, arithmetic(spec::Op::subtract, a, constant(1)));
      return truth(both(compared(spec::Op::greater, a, constant(0)), b_.CreateIsNull(others.value)),
                   a.present);
    }
    case spec::Op::abs:
      return a.is_real() ? Scalar{magnitude(a.value), a.present}
                         : arithmetic(spec::Op::max, a, unary(spec::Op::negate, a));
    default:
      return a.is_real()
                 ? Scalar{b_.CreateFNeg(a.value), a.present}
                 : arithmetic(spec::Op::subtract, constant(op == spec::Op::bit_not ? -1 : 0), a);
    }
  }

  Scalar approx(const Scalar& a, const Scalar& b, const Scalar& tolerance) {
    const Scalar x{real_of(a), a.present};
    const Scalar y{real_of(b), b.present};
    const Scalar scale =
        arithmetic(spec::Op::max, real_constant(1),
                   arithmetic(spec::Op::max, unary(spec::Op::abs, x), unary(spec::Op::abs, y)));
    const Scalar near =
        comparison(spec::Op::less_equal, unary(spec::Op::abs, arithmetic(spec::Op::subtract, x, y)),
                   arithmetic(spec::Op::multiply, tolerance, scale));
    return truth(
        b_.CreateOr(compared(spec::Op::equal, x, y), both(is_finite(scale.value), is_true(near))),
        near.present);
  }

  // Kleene's logic: one known operand may settle the result.
  Scalar logic(spec::Op op, const Scalar& a, const Scalar& b) {
    const auto is = [&](const Scalar& each, bool wanted) {
      return both(each.present, wanted ? is_true(each) : b_.CreateNot(is_true(each)));
    };
    Value* settled =
        b_.CreateOr(is(a, op == spec::Op::logical_or), is(b, op != spec::Op::logical_and));
    return truth(op == spec::Op::logical_and ? b_.CreateNot(settled) : settled,
                 b_.CreateOr(settled, both(a.present, b.present)));
  }

  llvm::IRBuilder<>& b_; // NOLINT(readability-identifier-naming): as if it were private
};

} // namespace tacit::instrumenter
