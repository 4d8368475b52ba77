#include "instrumenter/enforce/check_reads.h"

#include "abi/checks.h"
#include "instrumenter/lower/guard.h"

#include <llvm/IR/Module.h>

namespace tacit::instrumenter {

using namespace trace;

using llvm::Value;

namespace {

/// What is read in place of memory that cannot be.
llvm::Constant* zeros(llvm::Module& module) {
  llvm::IntegerType* type = llvm::Type::getInt64Ty(module.getContext());
  return module.getOrInsertGlobal("tacit.zeros", type, [&] {
    llvm::GlobalVariable* global =
        add_global(module, llvm::ConstantInt::get(type, 0), /*is_constant=*/true);
    global->setName("tacit.zeros");
    return global;
  });
}

} // namespace

CheckReader::CheckReader(llvm::IRBuilder<>& builder, const ProbeFrame& frame, const Plan& plan,
                         uint32_t probe, unsigned max_elements)
    : builder_(builder), frame_(frame), steps_(plan.probes[probe].steps),
      variables_(plan.schema.probes[probe].variables), max_elements_(max_elements) {
  for (size_t step = 0; step < steps_.size(); ++step) {
    if (abi::gives_value(steps_[step].op)) {
      step_of_.push_back(step);
    }
  }
}

Value* CheckReader::address(size_t before, uint8_t base, uint32_t offset) {
  for (size_t step = before; base != 0 && step-- > 0;) {
    if (!abi::gives_value(steps_[step].op) && steps_[step].target == base) {
      Value* held = held_by(step);
      return builder_.CreateSelect(builder_.CreateIsNull(held), held,
                                   builder_.CreateConstGEP1_64(builder_.getInt8Ty(), held, offset));
    }
  }
  return frame_.at(builder_, offset);
}

/// As abi::has_tag.
Value* CheckReader::has_tag(size_t step) {
  const abi::Step& guard = steps_[step];
  Value* bit =
      builder_.CreateSub(builder_.CreateZExt(load(step, guard.width), builder_.getInt64Ty()),
                         builder_.getInt64(guard.element_offset));
  Value* tags = builder_.CreateLShr(builder_.getInt64(tags_of(guard)), builder_.CreateAnd(bit, 63));
  return builder_.CreateAnd(builder_.CreateICmpULT(bit, builder_.getInt64(64)),
                            builder_.CreateTrunc(tags, builder_.getInt1Ty()));
}

Value* CheckReader::held_by(size_t step) {
  Value*& held = followed_[step];
  if (held != nullptr) {
    return held;
  }
  if (steps_[step].op == abi::Op::element) {
    Value* element = call_checker(builder_, "__tacit_element", builder_.getPtrTy(),
                                  arguments_for(step, steps_[step]));
    return followed_[step] = element;
  }
  if (steps_[step].op == abi::Op::tagged) {
    Value* in_use = has_tag(step);
    return followed_[step] =
               builder_.CreateSelect(in_use, address(step, steps_[step].base, 0),
                                     llvm::ConstantPointerNull::get(builder_.getPtrTy()));
  }
  if (steps_[step].op == abi::Op::engaged) {
    return held = builder_.CreateSelect(builder_.CreateICmpEQ(load(step, 1), builder_.getInt8(1)),
                                        address(step, steps_[step].base, 0),
                                        llvm::ConstantPointerNull::get(builder_.getPtrTy()));
  }
  return held = call_checker(builder_, "__tacit_view", builder_.getPtrTy(),
                             {load(step, sizeof(void*)), builder_.getInt64(steps_[step].stride)});
}

Value* CheckReader::load(size_t step, unsigned bytes) {
  Value* at = address(step, steps_[step].base, steps_[step].offset);
  if (steps_[step].base != 0) {
    at = builder_.CreateSelect(builder_.CreateIsNull(at),
                               zeros(*builder_.GetInsertBlock()->getModule()), at);
  }
  return builder_.CreateFreeze(
      unchecked(builder_.CreateAlignedLoad(builder_.getIntNTy(8 * bytes), at, llvm::Align())));
}

template <typename Description>
std::array<Value*, 3> CheckReader::arguments_for(size_t step, const Description& description) {
  const abi::Step& own = steps_[step];
  const llvm::StringRef bytes(reinterpret_cast<const char*>(&description), sizeof description);
  return {add_global(
              *builder_.GetInsertBlock()->getModule(),
              llvm::ConstantDataArray::getString(builder_.getContext(), bytes, /*AddNull=*/false),
              /*is_constant=*/true),
          address(step, own.base, own.offset),
          own.other_width == 0 ? llvm::ConstantPointerNull::get(builder_.getPtrTy())
                               : address(step, own.other_base, own.other_offset)};
}

Operand CheckReader::load_scalar(size_t index, const Variable& variable) {
  const abi::Step& step = steps_[index];
  Value* value = load(index, step.width);
  Value* present =
      step.base == 0 ? builder_.getTrue() : builder_.CreateIsNotNull(address(index, step.base, 0));
  if ((step.flags & abi::may_be_painted) != 0 || step.op == abi::Op::pointer) {
    present = builder_.CreateAnd(
        present, builder_.CreateICmpNE(value, builder_.getInt(llvm::APInt::getSplat(
                                                  8 * step.width, llvm::APInt(8, abi::paint)))));
  }
  if ((step.flags & abi::is_boolean) != 0) {
    present = builder_.CreateAnd(
        present, builder_.CreateICmpULE(value, llvm::ConstantInt::get(value->getType(), 1)));
  }
  return {widen(builder_, value, encoding_of(variable)), present};
}

Operand CheckReader::read_scalar(size_t variable) {
  const size_t index = step_of_[variable];
  if (steps_[index].op == abi::Op::scalar || steps_[index].op == abi::Op::pointer) {
    return load_scalar(index, variables_[variable]);
  }
  const auto [description, at, other] = arguments_for(index, steps_[index]);
  Value* slot = frame_.add_variable(builder_.getInt64Ty());
  Value* present = call_checker(builder_, "__tacit_scalar", builder_.getInt8Ty(),
                                {description, at, other, slot});
  return {builder_.CreateLoad(builder_.getInt64Ty(), slot), builder_.CreateIsNotNull(present)};
}

void CheckReader::follow_pointers_to(size_t variable) {
  const size_t index = step_of_[variable];
  address(index, steps_[index].base, 0);
}

void CheckReader::read_sequence(size_t variable, SequenceUse use, Value* result) {
  const size_t index = step_of_[variable];
  abi::SequenceRead read{steps_[index], max_elements_, use.is_kept && use.has_elements ? 1U : 0U};
  read.step.width = use.has_elements ? read.step.width : 0;
  const auto [description, at, other] = arguments_for(index, read);
  call_checker(builder_, "__tacit_sequence", builder_.getVoidTy(),
               {description, at, other, result});
}

Value* has_size(llvm::IRBuilder<>& builder, Value* sequence) {
  const auto field = [&](llvm::Type* type, size_t offset) {
    return unchecked(builder.CreateLoad(
        type, builder.CreateConstGEP1_64(builder.getInt8Ty(), sequence, offset)));
  };
  Value* presence = field(builder.getInt8Ty(), offsetof(abi::Sequence, presence));
  const auto is = [&](abi::Presence wanted) {
    return builder.CreateICmpEQ(presence, builder.getInt8(static_cast<uint8_t>(wanted)));
  };
  Value* is_empty =
      builder.CreateIsNull(field(builder.getInt64Ty(), offsetof(abi::Sequence, size)));
  Value* is_unknown = builder.CreateAnd(is(abi::Presence::too_long), is_empty);
  return builder.CreateNot(builder.CreateOr(is(abi::Presence::missing), is_unknown));
}

} // namespace tacit::instrumenter
