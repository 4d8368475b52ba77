// Translates the core of spec/core/ to IR. The forms that need more than one pass over their
// sequences are left to the runtime.
#include "instrumenter/enforce/check_code.h"

#include "abi/checks.h"
#include "base/clang_versions.h"
#include "instrumenter/enforce/check_numbers.h"
#include "spec/core/meaning.h"
#include "spec/core/sequence_forms.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

namespace tacit::instrumenter {

using namespace spec;

namespace {

/// No sequence that is copied has more elements than fit these bits.
constexpr unsigned count_bits = 16;

using core::Code;
using core::Sort;

struct Sequence {
  Value* values; ///< the first can always be read
  Value* size;   ///< 0 where its elements are missing
  Value* stride;
  abi::ElementType type;
  abi::Number number;
  Value* is_printable; ///< if that is known
};

class Compiler {
public:
  Compiler(llvm::IRBuilder<>& builder, const Operands& operands)
      : b_(builder), numbers_(builder), operands_(operands) {}

  Value* truth(const core::Term& term) { return number(term).value; }

private:
  /// False unless the condition holds.
  Value* when(Value* condition, llvm::function_ref<Value*()> flag) {
    llvm::BasicBlock* before = b_.GetInsertBlock();
    std::pair<Value*, llvm::BasicBlock*> inside;
    const auto known_before = known_;
    emit_if(b_, condition, /*is_rare=*/false, [&] { inside = {flag(), b_.GetInsertBlock()}; });
    known_ = known_before;
    llvm::PHINode* result = b_.CreatePHI(b_.getInt1Ty(), 2);
    result->addIncoming(b_.getFalse(), before);
    result->addIncoming(inside.first, inside.second);
    return result;
  }

  /// Folds `step` over the numbers from `first` up to `end`.
  Value* fold(Value* first, Value* end, Value* start,
              llvm::function_ref<Value*(Value* index, Value* so_far)> step,
              bool stops_at_true = false) {
    llvm::BasicBlock* before = b_.GetInsertBlock();
    const auto new_block = [&] {
      return llvm::BasicBlock::Create(b_.getContext(), "", before->getParent());
    };
    llvm::BasicBlock* head = new_block();
    llvm::BasicBlock* body = new_block();
    llvm::BasicBlock* after = new_block();
    b_.CreateBr(head);
    b_.SetInsertPoint(head);
    llvm::PHINode* index = b_.CreatePHI(b_.getInt64Ty(), 2);
    llvm::PHINode* so_far = b_.CreatePHI(start->getType(), 2);
    index->addIncoming(first, before);
    so_far->addIncoming(start, before);
    Value* continues_after_violation = b_.CreateICmpSLT(index, end);
    b_.CreateCondBr(stops_at_true ? b_.CreateAnd(continues_after_violation, b_.CreateNot(so_far))
                                  : continues_after_violation,
                    body, after);
    b_.SetInsertPoint(body);
    const auto known_before = known_;
    Value* next = step(index, so_far);
    known_ = known_before;
    so_far->addIncoming(next, b_.GetInsertBlock());
    index->addIncoming(b_.CreateAdd(index, b_.getInt64(1)), b_.GetInsertBlock());
    b_.CreateBr(head);
    b_.SetInsertPoint(after);
    return so_far;
  }

  /// Whether `test` is true of a number from `first` up to `end`. It stops there.
  Value* at_some_index(Value* first, Value* end, llvm::function_ref<Value*(Value* index)> test) {
    return fold(
        first, end, b_.getFalse(), [&](Value* index, Value* /*found*/) { return test(index); },
        /*stops_at_true=*/true);
  }

  Value* load(llvm::Type* type, Value* address, size_t offset) {
    llvm::LoadInst* loaded = b_.CreateAlignedLoad(
        type, b_.CreateConstGEP1_64(b_.getInt8Ty(), address, offset), llvm::Align());
    loaded->setNoSanitizeMetadata();
    return loaded;
  }

  const Operand& operand_of(const core::Term& term) { return operands_.at(term.source->column); }

  Value* has_value(const core::Term& term) {
    const Operand& operand = operand_of(term);
    return term.source->is_sequence
               ? b_.CreateICmpEQ(
                     load(b_.getInt8Ty(), operand.value, offsetof(abi::Sequence, presence)),
                     b_.getInt8(static_cast<uint8_t>(abi::Presence::present)))
               : operand.present;
  }

  Value* size_of(const core::Term& term) {
    return load(b_.getInt64Ty(), operand_of(term).value, offsetof(abi::Sequence, size));
  }

  Value* is_ordered(std::initializer_list<Number> numbers, Op last) {
    Value* all = b_.getTrue();
    for (const Number* each = numbers.begin() + 1; each != numbers.end(); ++each) {
      all = b_.CreateAnd(
          all,
          numbers_.compared(each[-1], each + 1 == numbers.end() ? last : Op::less_equal, *each));
    }
    return all;
  }

  Value* index_or_zero(Value* is_valid, const Number& index) {
    return b_.CreateSelect(is_valid, numbers_.widened(index, 64), b_.getInt64(0));
  }

  Sequence list(const std::vector<int64_t>& elements) {
    const bool is_text =
        std::ranges::all_of(elements, [](int64_t each) { return std::in_range<uint8_t>(each); });
    const abi::ElementType type =
        is_text ? abi::ElementType{abi::Encoding::unsigned_integer, 1}
                : abi::ElementType{abi::Encoding::signed_integer, sizeof(int64_t)};
    std::vector<uint64_t> padded(elements.begin(), elements.end());
    padded.push_back(0);
    std::vector<uint8_t> bytes(padded.begin(), padded.end());
    llvm::Constant* contents = is_text ? llvm::ConstantDataArray::get(b_.getContext(), bytes)
                                       : llvm::ConstantDataArray::get(b_.getContext(), padded);
    auto* values = new llvm::GlobalVariable(*b_.GetInsertBlock()->getModule(), contents->getType(),
                                            true, llvm::GlobalValue::PrivateLinkage, contents);
    return {values, b_.getInt64(elements.size()), b_.getInt64(type.width),
            type,   abi::Number::plain,           b_.getFalse()};
  }

  Sequence variable(const core::Term& term) {
    Value* found = operand_of(term).value;
    return {load(b_.getPtrTy(), found, offsetof(abi::Sequence, values)),
            b_.CreateSelect(has_value(term), size_of(term), b_.getInt64(0)),
            b_.CreateZExt(load(b_.getInt32Ty(), found, offsetof(abi::Sequence, stride)),
                          b_.getInt64Ty()),
            operand_of(term).elements,
            term.number,
            term.source->is_text ? b_.CreateIsNotNull(load(b_.getInt8Ty(), found,
                                                           offsetof(abi::Sequence, is_printable)))
                                 : b_.getFalse()};
  }

  Value* place_of(const Sequence& from, Value* index) {
    return b_.CreateGEP(b_.getInt8Ty(), from.values, b_.CreateMul(index, from.stride));
  }

  Sequence sequence(const core::Term& term) {
    if (term.code != Code::slice) {
      return term.code == Code::constant ? list(term.source->list) : variable(term);
    }
    const Sequence whole = sequence(term[0]);
    const Number from = number(term[1]);
    const Number to = number(term[2]);
    Value* is_valid =
        is_ordered({numbers_.constant(0), from, to, {whole.size, count_bits}}, Op::less_equal);
    Value* size = b_.CreateSub(index_or_zero(is_valid, to), index_or_zero(is_valid, from));
    Sequence part = whole;
    part.values = place_of(whole, index_or_zero(b_.CreateIsNotNull(size), from));
    part.size = size;
    return part;
  }

  Number element_at(const Sequence& from, Value* index) {
    const unsigned bits = 8U * from.type.width;
    Value* stored = b_.CreateFreeze(load(b_.getIntNTy(bits), place_of(from, index), 0));
    return numbers_.from_bits(widen(b_, stored, from.type.encoding), from.number,
                              from.type.encoding == abi::Encoding::real ? 64 : bits + 1);
  }

  Number element(const Sequence& from, const Number& index) {
    Value* is_inside = is_ordered({numbers_.constant(0), index, {from.size, count_bits}}, Op::less);
    const Number found = element_at(from, index_or_zero(is_inside, index));
    return numbers_.chosen(is_inside, found,
                           {llvm::Constant::getNullValue(found.value->getType()), found.bits});
  }

  Value* form_by_runtime(abi::Form wanted, const Sequence& a, const Sequence& b) {
    const abi::FormTest test{wanted, {a.type, b.type}, {a.number, b.number}};
    Value* strides = b_.CreateOr(a.stride, b_.CreateShl(b.stride, 32));
    return b_.CreateIsNotNull(call_checker(
        b_, "__tacit_form", b_.getInt8Ty(),
        {b_.getInt64(std::bit_cast<uint64_t>(test)), a.values, a.size, b.values, b.size, strides}));
  }

  /// Whether some element of `a` differs from the one of `b` that `partner` gives the index of.
  Value* some_differ(const Sequence& a, const Sequence& b,
                     llvm::function_ref<Value*(Value* index)> partner) {
    return at_some_index(b_.getInt64(0), a.size, [&](Value* index) {
      const Number own = element_at(a, index);
      return numbers_.compared(own, Op::not_equal, element_at(b, partner(index)));
    });
  }

  /// Whether `b` begins with `a`, where their sizes compare so.
  Value* begins(const Sequence& a, CmpInst::Predicate sizes, const Sequence& b) {
    const bool is_alike = a.type.encoding == b.type.encoding && a.type.width == b.type.width;
    Value* is_same = b_.CreateAnd({b_.getInt1(is_alike), b_.CreateICmpEQ(a.values, b.values),
                                   b_.CreateICmpEQ(a.stride, b.stride)});
    Value* fits = b_.CreateICmp(sizes, a.size, b.size);
    Value* differs = when(b_.CreateAnd(fits, b_.CreateNot(is_same)), [&] {
      return a.type.width == 1 && b.type.width == 1 && !llvm::isa<llvm::Constant>(a.size) &&
                     !llvm::isa<llvm::Constant>(b.size)
                 ? b_.CreateNot(form_by_runtime(abi::Form::prefix, a, b))
                 : some_differ(a, b, std::identity());
    });
    return b_.CreateAnd(fits, b_.CreateNot(differs));
  }

  Value* never_steps(const Sequence& a, Op op) {
    return b_.CreateNot(at_some_index(b_.getInt64(1), a.size, [&](Value* index) {
      const Number each = element_at(a, index);
      return numbers_.compared(each, op, element_at(a, b_.CreateSub(index, b_.getInt64(1))));
    }));
  }

  Value* form(abi::Form wanted, const Sequence& a, const Sequence& b) {
    if (a.number == abi::Number::real || b.number == abi::Number::real) {
      return form_by_runtime(wanted, a, b);
    }
    switch (wanted) {
    case abi::Form::equal:
      return begins(a, CmpInst::ICMP_EQ, b);
    case abi::Form::not_equal:
      return b_.CreateNot(begins(a, CmpInst::ICMP_EQ, b));
    case abi::Form::prefix:
      return begins(a, CmpInst::ICMP_ULE, b);
    case abi::Form::sorted:
      return never_steps(a, Op::less);
    case abi::Form::descending:
      return never_steps(a, Op::greater);
    case abi::Form::reversed:
      return when(b_.CreateICmpEQ(a.size, b.size), [&] {
        Value* last = b_.CreateSub(a.size, b_.getInt64(1));
        return b_.CreateNot(
            some_differ(a, b, [&](Value* index) { return b_.CreateSub(last, index); }));
      });
    case abi::Form::printable:
      return b_.CreateNot(when(b_.CreateNot(a.is_printable),
                               [&] { return b_.CreateNot(form_by_runtime(wanted, a, b)); }));
    default:
      return form_by_runtime(wanted, a, b);
    }
  }

  Value* form(const core::Term& term) {
    const Sequence a = sequence(term[0]);
    Sequence none = a;
    none.size = b_.getInt64(0);
    return form(form_of(term.op), a, term.operands[1] != nullptr ? sequence(term[1]) : none);
  }

  Value* identical(const core::Term& term) {
    if (term[0].sort == Sort::real) {
      Value* a = b_.CreateBitCast(number(term[0]).value, b_.getInt64Ty());
      return b_.CreateICmpEQ(a, b_.CreateBitCast(number(term[1]).value, b_.getInt64Ty()));
    }
    Sequence a = sequence(term[0]);
    Sequence b = sequence(term[1]);
    a.number = b.number = abi::Number::plain;
    return form(abi::Form::equal, a, b);
  }

  Number reduced(Op op, const Number& so_far, const Number& next) {
    if (op == Op::sum) {
      return numbers_.arithmetic(so_far, Op::add, next);
    }
    Value* is_beyond = numbers_.compared(next, op == Op::min ? Op::less : Op::greater, so_far);
    return numbers_.chosen(
        b_.CreateOr(is_beyond, b_.CreateNot(numbers_.compared(next, Op::equal, next))), next,
        so_far);
  }

  Number reduction(const core::Term& term) {
    const Sequence from = sequence(term[0]);
    const Number first = element(from, numbers_.constant(0));
    const unsigned bits = first.bits + (term.op == Op::sum && !first.is_real() ? count_bits : 0);
    const auto step = [&](Value* index, Value* so_far) {
      return numbers_.widened(reduced(term.op, {so_far, bits}, element_at(from, index)), bits);
    };
    return {fold(b_.getInt64(1), from.size, numbers_.widened(first, bits), step), bits};
  }

  Value* contains(const core::Term& term) {
    const Sequence within = sequence(term[0]);
    const Number wanted = number(term[1]);
    return at_some_index(b_.getInt64(0), within.size, [&](Value* index) {
      const Number each = element_at(within, index);
      return numbers_.compared(wanted.is_real() ? numbers_.to_real(each) : each, Op::equal, wanted);
    });
  }

  Value* both(const core::Term& term) {
    Value* first = truth(term[0]);
    return term[1].takes_linear_time ? when(first, [&] { return truth(term[1]); })
                                     : b_.CreateAnd(first, truth(term[1]));
  }

  Value* compute_truth(const core::Term& term) {
    switch (term.code) {
    case Code::has_value:
      return has_value(term);
    case Code::has_size:
      return operand_of(term).present;
    case Code::negation:
      return b_.CreateNot(truth(term[0]));
    case Code::both:
      return both(term);
    case Code::either: {
      Value* first = truth(term[0]);
      return b_.CreateOr(first, truth(term[1]));
    }
    case Code::comparison: {
      const Number a = number(term[0]);
      return numbers_.compared(a, term.op, number(term[1]));
    }
    case Code::identical:
      return identical(term);
    case Code::is_finite:
      return b_.CreateFCmpOLT(b_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, number(term[0]).value),
                              llvm::ConstantFP::getInfinity(b_.getDoubleTy()));
    case Code::contains:
      return contains(term);
    case Code::form:
      return form(term);
    case Code::exists:
      return at_some_index(b_.getInt64(0), sequence(term[0]).size, [&](Value* index) {
        position_ = index;
        return truth(term[1]);
      });
    default: // no function's point has a call form
      return b_.getInt1(term.is_truth(true));
    }
  }

  Number compute_number(const core::Term& term) {
    switch (term.code) {
    case Code::constant:
      return term.sort == Sort::real ? Number{llvm::ConstantFP::get(b_.getDoubleTy(), term.real)}
                                     : numbers_.constant(term.integer);
    case Code::value:
      return numbers_.from_bits(operand_of(term).value, term.number, operand_of(term).bits);
    case Code::size:
      return {size_of(term), abi::address_bits + 1};
    case Code::position:
      return {position_, count_bits};
    case Code::choice: {
      Value* test = truth(term[0]);
      const Number a = number(term[1]);
      return numbers_.chosen(test, a, number(term[2]));
    }
    case Code::to_real:
      return numbers_.to_real(number(term[0]));
    case Code::element: {
      const Sequence from = sequence(term[0]);
      return element(from, number(term[1]));
    }
    case Code::reduction:
      return reduction(term);
    default:
      const Number a = number(term[0]);
      return numbers_.arithmetic(a, term.op, number(term[1]));
    }
  }

  /// Also of a truth, which has one bit.
  Number number(const core::Term& term) {
    if (const auto found = known_.find(&term); found != known_.end()) {
      return found->second;
    }
    const Number result =
        term.sort == Sort::truth ? Number{compute_truth(term), 1} : compute_number(term);
    return known_[&term] = result;
  }

  llvm::IRBuilder<>& b_;
  Numbers numbers_;
  const Operands& operands_;
  std::map<const core::Term*, Number> known_; ///< the values that dominate the current block
  Value* position_ = nullptr;                 ///< while inside `exists`
};

} // namespace

llvm::CallInst* call_checker(llvm::IRBuilder<>& builder, llvm::StringRef name, llvm::Type* result,
                             llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::SmallVector<llvm::Type*> types;
  for (const Value* argument : arguments) {
    types.push_back(argument->getType());
  }
  llvm::CallInst* call =
      builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(
                             name, llvm::FunctionType::get(result, types, /*isVarArg=*/false)),
                         arguments);
  call->setDoesNotThrow();
  return call;
}

llvm::Value* widen(llvm::IRBuilder<>& builder, llvm::Value* stored, abi::Encoding encoding) {
  if (encoding == abi::Encoding::real && stored->getType()->isIntegerTy(8 * sizeof(float))) {
    Value* single = builder.CreateBitCast(stored, builder.getFloatTy());
    return builder.CreateBitCast(builder.CreateFPExt(single, builder.getDoubleTy()),
                                 builder.getInt64Ty());
  }
  Value* word = builder.CreateIntCast(stored, builder.getInt64Ty(),
                                      encoding == abi::Encoding::signed_integer);
  return encoding == abi::Encoding::pointer ? builder.CreateAnd(word, abi::address_mask) : word;
}

void emit_if(llvm::IRBuilder<>& builder, llvm::Value* condition, bool is_rare,
             llvm::function_ref<void()> body) {
  llvm::Function* function = builder.GetInsertBlock()->getParent();
  auto* inside = llvm::BasicBlock::Create(builder.getContext(), "", function);
  auto* after = llvm::BasicBlock::Create(builder.getContext(), "", function);
  builder.CreateCondBr(condition, inside, after,
                       is_rare ? base::unlikely_weights(llvm::MDBuilder(builder.getContext()))
                               : nullptr);
  builder.SetInsertPoint(inside);
  body();
  builder.CreateBr(after);
  builder.SetInsertPoint(after);
}

llvm::Value* is_met(llvm::IRBuilder<>& builder, const Expr& premise, const Operands& operands) {
  return is_violated(builder, make(Op::logical_not, {premise}), operands);
}

llvm::Value* is_violated(llvm::IRBuilder<>& builder, const Expr& condition,
                         const Operands& operands) {
  core::Terms terms;
  return Compiler(builder, operands).truth(core::verdict_of(condition, terms, max_shift).fails);
}

} // namespace tacit::instrumenter
