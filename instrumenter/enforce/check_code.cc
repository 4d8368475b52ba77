// Translates the core of spec/core/ to IR. Only the forms over a whole sequence are left to the
// runtime.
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
  Value* values; ///< one can always be read
  Value* size;   ///< 0 where its elements are missing
  abi::Number number;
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
              llvm::function_ref<Value*(Value* index, Value* so_far)> step) {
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
    b_.CreateCondBr(b_.CreateICmpSLT(index, end), body, after);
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

  Value* load(llvm::Type* type, Value* address, size_t offset) {
    llvm::LoadInst* loaded =
        b_.CreateLoad(type, b_.CreateConstGEP1_64(b_.getInt8Ty(), address, offset));
    loaded->setNoSanitizeMetadata();
    return loaded;
  }

  const Operand& operand_of(const core::Term& term) { return operands_.at(term.source->column); }

  Value* has_value(const core::Term& term) {
    const Operand& operand = operand_of(term);
    return term.source->is_sequence
               ? b_.CreateIsNotNull(
                     load(b_.getInt8Ty(), operand.value, offsetof(abi::Sequence, has_elements)))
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
    std::vector<uint64_t> padded(elements.begin(), elements.end());
    padded.push_back(0);
    llvm::Constant* contents = llvm::ConstantDataArray::get(b_.getContext(), padded);
    auto* values = new llvm::GlobalVariable(*b_.GetInsertBlock()->getModule(), contents->getType(),
                                            true, llvm::GlobalValue::PrivateLinkage, contents);
    return {values, b_.getInt64(elements.size()), abi::Number::plain};
  }

  Sequence sequence(const core::Term& term) {
    if (term.code == Code::constant) {
      return list(term.source->list);
    }
    if (term.code == Code::value) {
      return {load(b_.getPtrTy(), operand_of(term).value, offsetof(abi::Sequence, values)),
              b_.CreateSelect(has_value(term), size_of(term), b_.getInt64(0)), term.number};
    }
    const Sequence whole = sequence(term[0]);
    const Number from = number(term[1]);
    const Number to = number(term[2]);
    Value* is_valid =
        is_ordered({numbers_.constant(0), from, to, {whole.size, count_bits}}, Op::less_equal);
    Value* size = b_.CreateSub(index_or_zero(is_valid, to), index_or_zero(is_valid, from));
    return {
        b_.CreateGEP(b_.getInt64Ty(), whole.values, index_or_zero(b_.CreateIsNotNull(size), from)),
        size, whole.number};
  }

  Number element_at(const Sequence& from, Value* index) {
    return numbers_.from_bits(
        load(b_.getInt64Ty(), b_.CreateGEP(b_.getInt64Ty(), from.values, index), 0), from.number);
  }

  Number element(const Sequence& from, const Number& index) {
    Value* is_inside = is_ordered({numbers_.constant(0), index, {from.size, count_bits}}, Op::less);
    const Number found = element_at(from, index_or_zero(is_inside, index));
    return numbers_.chosen(is_inside, found,
                           {llvm::Constant::getNullValue(found.value->getType()), found.bits});
  }

  Value* form(Op op, const Sequence& a, const Sequence& b) {
    const uint64_t kinds = static_cast<uint64_t>(form_of(op)) |
                           static_cast<uint64_t>(a.number) << 8U |
                           static_cast<uint64_t>(b.number) << 16U;
    return b_.CreateIsNotNull(
        call_checker(b_, "__tacit_form", b_.getInt8Ty(),
                     {b_.getInt64(kinds), a.values, a.size, b.values, b.size}));
  }

  Value* form(const core::Term& term) {
    const Sequence a = sequence(term[0]);
    return form(term.op, a,
                term.operands[1] != nullptr ? sequence(term[1])
                                            : Sequence{a.values, b_.getInt64(0), a.number});
  }

  Value* identical(const core::Term& term) {
    if (term[0].sort == Sort::real) {
      Value* a = b_.CreateBitCast(number(term[0]).value, b_.getInt64Ty());
      return b_.CreateICmpEQ(a, b_.CreateBitCast(number(term[1]).value, b_.getInt64Ty()));
    }
    Sequence a = sequence(term[0]);
    Sequence b = sequence(term[1]);
    a.number = b.number = abi::Number::plain;
    return form(Op::equal, a, b);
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

  Value* at_some_index(const Sequence& within, llvm::function_ref<Value*(Value* index)> test) {
    return fold(b_.getInt64(0), within.size, b_.getFalse(),
                [&](Value* index, Value* found) { return b_.CreateOr(found, test(index)); });
  }

  Value* contains(const core::Term& term) {
    const Sequence within = sequence(term[0]);
    const Number wanted = number(term[1]);
    return at_some_index(within, [&](Value* index) {
      const Number each = element_at(within, index);
      return numbers_.compared(wanted.is_real() ? numbers_.to_real(each) : each, Op::equal, wanted);
    });
  }

  Value* both(const core::Term& term) {
    Value* first = truth(term[0]);
    return term[1].walks ? when(first, [&] { return truth(term[1]); })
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
      return at_some_index(sequence(term[0]), [&](Value* index) {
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
  std::map<const core::Term*, Number> known_; ///< what has been computed on every way to here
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

llvm::Value* is_violated(llvm::IRBuilder<>& builder, const Expr& condition,
                         const Operands& operands) {
  core::Terms terms;
  return Compiler(builder, operands).truth(core::verdict_of(condition, terms, max_shift).fails);
}

} // namespace tacit::instrumenter
