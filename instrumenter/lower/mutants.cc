#include "instrumenter/lower/mutants.h"

#include "abi/mutants.h"
#include "base/byte_writer.h"
#include "base/text.h"
#include "instrumenter/lower/guard.h"
#include "instrumenter/lower/registration.h"

#include <llvm/IR/InstIterator.h>

namespace tacit::instrumenter {

using namespace base;
using namespace llvm;

namespace {

/// The IR counterpart of `swapped` in plan/mutations.cc. Null for any other instruction.
Value* with_other_operator(Instruction& original, bool is_signed, IRBuilder<>& builder) {
  Value* a = original.getOperand(0);
  Value* b = original.getOperand(1);
  if (const auto* comparison = dyn_cast<CmpInst>(&original)) {
    return builder.CreateCmp(comparison->isEquality() ? comparison->getInversePredicate()
                                                      : comparison->getFlippedStrictnessPredicate(),
                             a, b);
  }
  switch (original.getOpcode()) {
    // clang-format off
  case Instruction::Mul: return builder.CreateAdd(a, b);
  case Instruction::FMul: return builder.CreateFDiv(a, b);
  case Instruction::SDiv:
  case Instruction::UDiv: return builder.CreateMul(a, b);
  case Instruction::FDiv: return builder.CreateFMul(a, b);
  case Instruction::SRem: return builder.CreateSDiv(a, b);
  case Instruction::URem: return builder.CreateUDiv(a, b);
  case Instruction::Shl: return is_signed ? builder.CreateAShr(a, b) : builder.CreateLShr(a, b);
  case Instruction::LShr:
  case Instruction::AShr: return builder.CreateShl(a, b);
  case Instruction::And: return builder.CreateOr(a, b);
  case Instruction::Or: return builder.CreateAnd(a, b);
  default: return nullptr;
    // clang-format on
  }
}

/// The operator that has that value, perhaps converted, as that operand. There is none if Clang
/// calls a function instead, as it does to check for overflow.
Instruction* operator_on(Value& value, unsigned operand) {
  for (Use& use : value.uses()) {
    auto* user = cast<Instruction>(use.getUser());
    if (user->hasMetadata(LLVMContext::MD_nosanitize)) {
      continue;
    }
    if (isa<BinaryOperator, CmpInst>(user) && use.getOperandNo() == operand) {
      return user;
    }
    if (Instruction* found = isa<CastInst>(user) ? operator_on(*user, operand) : nullptr) {
      return found;
    }
  }
  return nullptr;
}

Value* negative_of(Value* value, IRBuilder<>& builder) {
  return value->getType()->isFloatingPointTy() ? builder.CreateFNeg(value)
                                               : builder.CreateNeg(value);
}

Value* changed_value(Value* value, const Mutation& mutation, IRBuilder<>& builder) {
  Type* type = value->getType();
  switch (mutation.action) {
  case Mutation::Action::add_one:
    return builder.CreateAdd(value, ConstantInt::get(type, 1));
  case Mutation::Action::invert:
    return builder.CreateNot(value);
  case Mutation::Action::negate:
    return negative_of(value, builder);
  default:
    return mutation.operand == 0
               ? Constant::getNullValue(type)
               : builder.CreateTrunc(builder.getInt64(static_cast<uint64_t>(mutation.operand)),
                                     type);
  }
}

class Mutator {
public:
  explicit Mutator(Module& module)
      : description_(add_unsized_array(module)), infected_(add_unsized_array(module)) {}

  void replace(CallInst& mark, const MutantMarks::Entry& entry) {
    Value* value = mark.getArgOperand(0);
    IRBuilder<> builder(&mark);
    if (entry.mutation.action == Mutation::Action::swap_operator) {
      swap_operator(operator_on(mark, 1), entry);
    } else if (entry.mutation.action == Mutation::Action::reverse_step) {
      reverse_step(mark, entry);
    } else {
      value = choose(builder, entry, value, changed_value(value, entry.mutation, builder));
    }
    mark.getFunction()->removeFnAttr(Attribute::Memory);
    mark.replaceAllUsesWith(value);
    mark.eraseFromParent();
  }

  void finish() {
    Module& module = *description_->getParent();
    std::vector<uint64_t> ids;
    ByteWriter descriptions;
    descriptions.bytes = abi::mutants_signature;
    uint64_t hash = 0;
    for (const MutantMarks::Entry* entry : mutants_) {
      const Mutation& mutation = entry->mutation;
      const Excerpt& original = mutation.original;
      ids.push_back(mutation.id());
      hash = hash_text(mutation.replacement, mix_hash(mix_hash(hash, ids.back()), entry->code));
      for (const std::string_view text : std::initializer_list<std::string_view>{
               original.file, original.owner, mutation.kind, mutation.change, original.text,
               mutation.replacement}) {
        descriptions.sized(text);
      }
      descriptions.varint(static_cast<uint64_t>(original.line));
      descriptions.varint(original.column);
    }
    IRBuilder<> builder(module.getContext());
    Constant* contents = ConstantStruct::getAnon(
        {builder.getInt64(0), builder.getInt64(ids.size()),
         add_global(module, ConstantDataArray::get(module.getContext(), ids), /*is_constant=*/true),
         replace_by_zeros(infected_, ids.size()),
         add_global(module, ConstantDataArray::getString(module.getContext(), descriptions.bytes),
                    /*is_constant=*/true),
         builder.getInt64(descriptions.bytes.size()), builder.getInt64(hash)});
    GlobalVariable* description = add_global(module, contents, /*is_constant=*/false);
    description_->replaceAllUsesWith(description);
    description_->eraseFromParent();
    register_with(abi::mutants_begin_symbol, Moment::load, *description);
    register_with(abi::mutants_end_symbol, Moment::unload, *description);
  }

private:
  /// All the copies of one edit have one number.
  size_t number_of(const MutantMarks::Entry& entry) {
    const auto [found, is_new] = numbers_.try_emplace(entry.mutation.id(), mutants_.size());
    if (is_new) {
      mutants_.push_back(&entry);
    } else if (entry.mutation.replacement.size() >
               mutants_[found->second]->mutation.replacement.size()) {
      mutants_[found->second] = &entry; // see abi::Mutants
    }
    return found->second;
  }

  /// Selects the original value, or the mutated one if that mutant is active. Also records whether
  /// the two differ.
  Value* choose(IRBuilder<>& builder, const MutantMarks::Entry& entry, Value* original,
                Value* other) {
    const size_t number = number_of(entry);
    Type* byte = builder.getInt8Ty();
    Value* differs = original->getType()->isFloatingPointTy()
                         ? builder.CreateFCmpUNE(original, other)
                         : builder.CreateICmpNE(original, other);
    Value* flag = builder.CreateConstGEP1_64(byte, infected_, number);
    Value* before = unchecked(builder.CreateLoad(byte, flag));
    unchecked(builder.CreateStore(
        builder.CreateOr(before, builder.CreateZExt(builder.CreateFreeze(differs), byte)), flag));
    Value* chosen = unchecked(builder.CreateLoad(builder.getInt64Ty(), description_));
    return builder.CreateSelect(builder.CreateICmpEQ(chosen, builder.getInt64(number + 1)), other,
                                original);
  }

  void swap_operator(Instruction* original, const MutantMarks::Entry& entry) {
    if (original == nullptr) {
      return;
    }
    const SmallVector<Use*> uses(make_pointer_range(original->uses()));
    IRBuilder<> builder(original->getNextNode());
    if (Value* other = with_other_operator(*original, entry.mutation.operand != 0, builder)) {
      Value* result = choose(builder, entry, original, other);
      for (Use* use : uses) {
        use->set(result);
      }
    }
  }

  void reverse_step(CallInst& address, const MutantMarks::Entry& entry) {
    for (User* user : address.users()) {
      Instruction* sum = isa<LoadInst>(user) ? operator_on(*user, 0) : nullptr;
      if (sum != nullptr && isa<Constant>(sum->getOperand(1))) {
        IRBuilder<> builder(sum);
        Value* step = sum->getOperand(1);
        sum->setOperand(1, choose(builder, entry, step, negative_of(step, builder)));
        return;
      }
    }
  }

  GlobalVariable* description_;
  GlobalVariable* infected_;
  std::vector<const MutantMarks::Entry*> mutants_;
  std::map<uint64_t, size_t> numbers_; ///< by id
};

bool is_mark_function(const Function* function) {
  return function != nullptr && function->getName().starts_with(mutant_mark_symbol);
}

} // namespace

void lower_mutants(Module& module, const MutantMarks& marks) {
  marks.remove();
  if (none_of(make_pointer_range(module), is_mark_function)) {
    return;
  }
  std::vector<CallInst*> calls;
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      if (auto* call = dyn_cast<CallInst>(&instruction);
          call != nullptr && is_mark_function(call->getCalledFunction())) {
        calls.push_back(call);
      }
    }
  }
  Mutator mutator(module);
  for (CallInst* call : calls) {
    mutator.replace(*call, marks.at(cast<ConstantInt>(call->getArgOperand(1))->getZExtValue()));
  }
  mutator.finish();
  for (Function& function : make_early_inc_range(module)) {
    if (is_mark_function(&function)) {
      function.eraseFromParent();
    }
  }
}

} // namespace tacit::instrumenter
