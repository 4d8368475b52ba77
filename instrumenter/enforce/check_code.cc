// This follows spec/logic/evaluator.cc case by case. Only the forms over a whole sequence are left
// to the runtime.
#include "instrumenter/enforce/check_code.h"

#include "abi/checks.h"
#include "instrumenter/enforce/check_numbers.h"
#include "spec/expr/syntax.h"
#include "spec/logic/evaluator.h"
#include "spec/logic/sequence_forms.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

namespace tacit::instrumenter {

using namespace spec;

namespace {

/// No sequence that is copied has more elements than fit these bits.
constexpr unsigned count_bits = 16;

struct Sequence {
  Value* values;
  Value* size; ///< 0 where it is not present
  Value* present;
  const Node* node;
};

class Compiler : Numbers {
public:
  Compiler(llvm::IRBuilder<>& builder, const Operands& operands)
      : Numbers(builder), operands_(operands) {}

  /// Whether it is known to be `wanted`. A claim is only evaluated under its premise.
  Value* is_known(const Node& condition, bool wanted) {
    if (condition.op != Op::implies) {
      const Scalar result = scalar(condition);
      return both(result.present, wanted ? is_true(result) : b_.CreateNot(is_true(result)));
    }
    return when(is_known(*condition.operands[0], true),
                [&] { return is_known(*condition.operands[1], wanted); });
  }

private:
  /// False unless the condition holds.
  Value* when(Value* condition, llvm::function_ref<Value*()> flag) {
    llvm::BasicBlock* before = b_.GetInsertBlock();
    std::pair<Value*, llvm::BasicBlock*> inside;
    emit_if(b_, condition, /*is_rare=*/false, [&] { inside = {flag(), b_.GetInsertBlock()}; });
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
    Value* next = step(index, so_far);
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

  Scalar size_of(const Node& node) {
    if (node.op != Op::variable) {
      const Sequence whole = sequence(node);
      return {whole.size, whole.present, count_bits};
    }
    const Operand& copy = operands_.at(node.column);
    return {load(b_.getInt64Ty(), copy.value, offsetof(abi::Sequence, size)), copy.present,
            abi::address_bits};
  }

  Sequence sequence(const Node& node) {
    if (node.op == Op::list) {
      std::vector<uint64_t> padded(node.list.begin(), node.list.end());
      padded.push_back(0);
      llvm::Constant* contents = llvm::ConstantDataArray::get(b_.getContext(), padded);
      auto* values =
          new llvm::GlobalVariable(*b_.GetInsertBlock()->getModule(), contents->getType(), true,
                                   llvm::GlobalValue::PrivateLinkage, contents);
      return {values, b_.getInt64(node.list.size()), b_.getTrue(), &node};
    }
    if (node.op == Op::slice) {
      const Sequence whole = sequence(*node.operands[0]);
      const Scalar from = scalar(*node.operands[1]);
      const Scalar to = scalar(*node.operands[2]);
      Value* valid = both(both(whole.present, both(from.present, to.present)),
                          both(compared(Op::greater_equal, from, constant(0)),
                               both(compared(Op::less_equal, from, to),
                                    compared(Op::less_equal, to, count(whole.size)))));
      const auto or_zero = [&](const Scalar& each) {
        return b_.CreateSelect(valid, widened(each, 64), b_.getInt64(0));
      };
      return {b_.CreateGEP(b_.getInt64Ty(), whole.values, or_zero(from)),
              b_.CreateSub(or_zero(to), or_zero(from)), valid, whole.node};
    }
    Value* copy = operands_.at(node.column).value;
    Value* present =
        b_.CreateIsNotNull(load(b_.getInt8Ty(), copy, offsetof(abi::Sequence, has_elements)));
    return {load(b_.getPtrTy(), copy, offsetof(abi::Sequence, values)),
            b_.CreateSelect(present, size_of(node).value, b_.getInt64(0)), present, &node};
  }

  Scalar element(const Sequence& from, Value* index) {
    return from_bits(
        {load(b_.getInt64Ty(), b_.CreateGEP(b_.getInt64Ty(), from.values, index), 0), from.present},
        *from.node);
  }

  Scalar pick(const Sequence& from, const Scalar& index) {
    Value* inside = both(compared(Op::greater_equal, index, constant(0)),
                         compared(Op::less, index, count(from.size)));
    Scalar result = element(from, b_.CreateSelect(inside, widened(index, 64), b_.getInt64(0)));
    result.value = b_.CreateSelect(inside, result.value,
                                   llvm::Constant::getNullValue(result.value->getType()));
    // As in C, a string reads as 0 just past its end.
    inside = from.node->is_text ? b_.CreateOr(inside, compared(Op::equal, index, count(from.size)))
                                : inside;
    result.present = both(both(from.present, index.present), inside);
    return result;
  }

  Scalar form(Op op, const Sequence& a, const Sequence& b) {
    const uint64_t kinds = static_cast<uint64_t>(form_of(op)) |
                           static_cast<uint64_t>(number_of(*a.node)) << 8U |
                           static_cast<uint64_t>(number_of(*b.node)) << 16U;
    Value* present = both(a.present, b.present);
    return truth(when(present,
                      [&] {
                        return b_.CreateIsNotNull(
                            call_checker(b_, "__tacit_form", b_.getInt8Ty(),
                                         {b_.getInt64(kinds), a.values, a.size, b.values, b.size}));
                      }),
                 present);
  }

  Scalar relation(Op op, const Node& left, const Node& right) {
    const bool is_whole =
        left.is_sequence && right.is_sequence &&
        (position_ == nullptr || !is_comparison(op) || left.op == Op::list || right.op == Op::list);
    if (is_whole) {
      const Sequence a = sequence(left);
      return form(op, a, sequence(right));
    }
    const Scalar a = scalar(left);
    return comparison(op, a, scalar(right));
  }

  Scalar reduction(const Node& node) {
    const Sequence from = sequence(*node.operands[0]);
    if (node.op != Op::sum && node.op != Op::min && node.op != Op::max) {
      return form(node.op, from, {from.values, b_.getInt64(0), from.present, from.node});
    }
    Scalar total = pick(from, constant(0));
    if (node.op == Op::sum && !total.is_real()) {
      total = {widened(total, total.bits + count_bits), total.present, total.bits + count_bits};
    }
    total.value = fold(b_.getInt64(1), from.size, total.value, [&](Value* index, Value* so_far) {
      const Scalar next = arithmetic(node.op == Op::sum ? Op::add : node.op,
                                     {so_far, total.present, total.bits}, element(from, index));
      return next.is_real() ? next.value : widened(next, total.bits);
    });
    total.present = node.op == Op::sum ? from.present : b_.CreateIsNotNull(from.size);
    return total;
  }

  Scalar membership(const Node& node) {
    const Node& wanted = *node.operands[0];
    if (node.operands[1]->op == Op::set) {
      Scalar any = truth(b_.getFalse(), b_.getTrue());
      for (const Expr& each : node.operands[1]->operands) {
        any = arithmetic(Op::bit_or, any, relation(Op::equal, wanted, *each));
      }
      return any;
    }
    const Scalar value = scalar(wanted);
    const Sequence within = sequence(*node.operands[1]);
    return truth(fold(b_.getInt64(0), within.size, b_.getFalse(),
                      [&](Value* index, Value* found) {
                        return b_.CreateOr(found,
                                           compared(Op::equal, element(within, index), value));
                      }),
                 both(value.present, within.present));
  }

  /// False if the sequences differ in size. Otherwise unknown unless some element is tested.
  Scalar for_all(const Node& condition) {
    Value* size = nullptr;
    Value* present = b_.getTrue();
    Value* alike = b_.getTrue();
    for (const Node* each : ranged_sequences(condition)) {
      const Sequence ranged = sequence(*each);
      size = size != nullptr ? size : ranged.size;
      present = both(present, ranged.present);
      alike = both(alike, b_.CreateICmpEQ(size, ranged.size));
    }
    // Bit 0 says that an element was tested, and bit 1 that one failed.
    Value* seen = fold(
        b_.getInt64(0), b_.CreateSelect(both(present, alike), size, b_.getInt64(0)), b_.getInt8(0),
        [&](Value* index, Value* so_far) {
          position_ = index;
          const Scalar each = scalar(condition);
          position_ = nullptr;
          return b_.CreateOr(
              so_far, b_.CreateSelect(each.present,
                                      b_.CreateSelect(is_true(each), b_.getInt8(1), b_.getInt8(3)),
                                      b_.getInt8(0)));
        });
    Value* is_tested =
        b_.CreateOr({b_.CreateNot(alike), b_.CreateIsNull(size), b_.CreateIsNotNull(seen)});
    return truth(both(alike, b_.CreateICmpULT(seen, b_.getInt8(2))), both(present, is_tested));
  }

  Scalar unchanged(const Node& node) {
    Value* present = b_.getFalse();
    Value* changed = b_.getFalse();
    for (const Expr& pair : node.operands) {
      const Scalar same = scalar(*comparing_bits(pair));
      present = b_.CreateOr(present, same.present);
      changed = b_.CreateOr(changed, both(same.present, b_.CreateNot(is_true(same))));
    }
    return truth(b_.CreateNot(changed), present);
  }

  Scalar operation(const Node& node) {
    if (node.operands.size() == 1) {
      return expects_sequence(node, 0) ? reduction(node)
                                       : unary(node.op, scalar(*node.operands[0]));
    }
    if (is_comparison(node.op) || expects_sequence(node, 0)) {
      return relation(node.op, *node.operands[0], *node.operands[1]);
    }
    const Scalar a = scalar(*node.operands[0]);
    const Scalar b = scalar(*node.operands[1]);
    if (node.op == Op::approx) {
      return approx(a, b,
                    node.operands.size() > 2 ? scalar(*node.operands[2])
                                             : real_constant(default_tolerance));
    }
    return node.op >= Op::logical_and && node.op <= Op::implies ? logic(node.op, a, b)
                                                                : arithmetic(node.op, a, b);
  }

  Scalar scalar(const Node& node) {
    if (node.is_sequence) {
      return pick(sequence(node), count(position_));
    }
    switch (node.op) {
    case Op::integer:
      return constant(node.integer);
    case Op::real:
      return real_constant(node.real);
    case Op::position:
      return {position_, b_.getTrue(), count_bits};
    case Op::variable:
      return from_bits(operands_.at(node.column), node);
    case Op::at:
      return comparison(Op::equal, scalar(*node.operands[1]), constant(node.integer));
    case Op::element: {
      const Sequence from = sequence(*node.operands[0]);
      return pick(from, scalar(*node.operands[1]));
    }
    case Op::size:
      return size_of(*node.operands[0]);
    case Op::member:
      return membership(node);
    case Op::all:
      return for_all(*node.operands[0]);
    case Op::unchanged:
      return unchanged(node);
    default:
      return operation(node);
    }
  }

  const Operands& operands_;
  Value* position_ = nullptr; ///< while inside all()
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
                       is_rare ? llvm::MDBuilder(builder.getContext()).createUnlikelyBranchWeights()
                               : nullptr);
  builder.SetInsertPoint(inside);
  body();
  builder.CreateBr(after);
  builder.SetInsertPoint(after);
}

llvm::Value* is_violated(llvm::IRBuilder<>& builder, const Expr& condition,
                         const Operands& operands) {
  return Compiler(builder, operands).is_known(*condition, false);
}

} // namespace tacit::instrumenter
