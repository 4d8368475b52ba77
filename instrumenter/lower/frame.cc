#include "instrumenter/lower/frame.h"

#include "instrumenter/lower/guard.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

namespace tacit::instrumenter {

using namespace llvm;

namespace {

void copy_from(IRBuilder<>& builder, const Root& root, Value* address, Value* slot) {
  if (root.by_address) {
    builder.CreateStore(address != nullptr ? address : ConstantPointerNull::get(builder.getPtrTy()),
                        slot);
  } else if (address != nullptr) {
    unchecked(builder.CreateMemCpy(slot, Align(), address, Align(), root.bytes));
  } else {
    builder.CreateMemSet(slot, builder.getInt8(abi::paint), root.bytes, Align());
  }
}

/// LLVM's va_arg does not serve AArch64. Its list has the arguments on the stack, the tops of the
/// saved integer and vector registers, and the negative offset from each top.
Value* aarch64_argument(IRBuilder<>& builder, Value* list, Type* type, uint32_t index) {
  const bool is_real = type->isDoubleTy();
  const auto field = [&](Type* field_type, unsigned offset) {
    return builder.CreateLoad(field_type,
                              builder.CreateConstGEP1_32(builder.getInt8Ty(), list, offset));
  };
  Value* offset = builder.CreateAdd(field(builder.getInt32Ty(), is_real ? 28 : 24),
                                    builder.getInt32(index * (is_real ? 16 : 8)));
  Value* saved =
      builder.CreateGEP(builder.getInt8Ty(), field(builder.getPtrTy(), is_real ? 16 : 8), offset);
  Value* passed = builder.CreateGEP(builder.getInt8Ty(), field(builder.getPtrTy(), 0),
                                    builder.CreateAShr(offset, is_real ? 1 : 0));
  return unchecked(
      builder.CreateLoad(type, builder.CreateSelect(builder.CreateIsNeg(offset), saved, passed)));
}

} // namespace

ProbeFrame::ProbeFrame(Function& function, const Marked& marked, const Plan& plan)
    : function_(function), module_(*function.getParent()), marked_(marked), plan_(plan),
      frame_(add_variable(ArrayType::get(Type::getInt64Ty(function.getContext()),
                                         plan.frame_bytes / sizeof(uint64_t)))),
      site_(add_variable(Type::getInt32Ty(function.getContext()))) {}

Value* ProbeFrame::at(IRBuilder<>& builder, size_t offset) const {
  return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), frame_, offset);
}

AllocaInst* ProbeFrame::add_variable(Type* type) const {
  return IRBuilder<>(&function_.getEntryBlock().front()).CreateAlloca(type);
}

std::vector<std::pair<uint32_t, Instruction*>> ProbeFrame::mark_sites() const {
  // The last site is the closing brace, where control can reach that.
  IRBuilder<> builder(marked_.entry);
  builder.CreateStore(builder.getInt32(std::max<size_t>(plan_.schema.sites.size(), 1) - 1), site_);

  std::vector<std::pair<uint32_t, Instruction*>> inner;
  const Outline& outline = *marked_.outline;
  for (const auto& [subject, place] : marked_.sites) {
    for (uint32_t i = 0; i < outline.returns.size(); ++i) {
      if (outline.returns[i].statement == subject) {
        builder.SetInsertPoint(place);
        builder.CreateStore(builder.getInt32(i), site_);
      }
    }
    for (uint32_t i = 0; i < outline.inner.size(); ++i) {
      if (outline.inner[i].loop == subject || outline.inner[i].marker == subject) {
        inner.emplace_back(abi::first_inner_probe + i, place);
      }
    }
  }
  return inner;
}

Value* ProbeFrame::load_site(IRBuilder<>& builder) const {
  return builder.CreateLoad(builder.getInt32Ty(), site_);
}

std::vector<Instruction*> ProbeFrame::resumptions() const {
  std::vector<Instruction*> places;
  for (Instruction& instruction : instructions(function_)) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    if (call != nullptr && call->canReturnTwice() &&
        call->getCalledOperand()->getName().contains("setjmp")) {
      places.push_back(instruction.getNextNode());
    }
  }
  return places;
}

uint64_t ProbeFrame::bytes_in(Type* type) const {
  return module_.getDataLayout().getTypeAllocSize(type).getKnownMinValue();
}

Value* ProbeFrame::address_of(IRBuilder<>& builder, const Root& root) {
  if (root.source == Root::Source::variable) {
    const auto found = marked_.addresses.find(root.variable);
    return found == marked_.addresses.end() ? nullptr : found->second;
  }
  if (root.source == Root::Source::result) {
    return function_.hasStructRetAttr() ? function_.getArg(0) : nullptr;
  }
  GlobalVariable* global = module_.getNamedGlobal(root.symbol);
  if (global == nullptr || bytes_in(global->getValueType()) < root.bytes) {
    return nullptr;
  }
  return global->isThreadLocal() ? builder.CreateThreadLocalAddress(global)
                                 : static_cast<Value*>(global);
}

void ProbeFrame::copy_roots(IRBuilder<>& builder, uint32_t probe, const Instruction* place) {
  const auto* returned = dyn_cast<ReturnInst>(place);
  Value* result = returned == nullptr ? nullptr : returned->getReturnValue();
  for (const Root& root : plan_.probes[probe].roots) {
    Value* slot = at(builder, root.offset);
    if (root.source == Root::Source::self) {
      builder.CreateStore(function_.getArg(function_.hasStructRetAttr() ? 1 : 0), slot);
    } else if (base::is_among(root.source,
                              {Root::Source::variadic, Root::Source::variadic_reals})) {
      copy_variadic(builder, root);
    } else if (root.source == Root::Source::result && result != nullptr) {
      copy_result(builder, root, result, slot);
    } else {
      copy_from(builder, root, address_of(builder, root), slot);
    }
  }
}

// Past the last argument this reads saved registers and the caller's stack, which is harmless.
void ProbeFrame::copy_variadic(IRBuilder<>& builder, const Root& root) const {
  constexpr unsigned words_in_a_va_list = 4;
  Value* list = add_variable(ArrayType::get(builder.getInt64Ty(), words_in_a_va_list));
  Type* type = root.source == Root::Source::variadic ? builder.getInt64Ty() : builder.getDoubleTy();
  const bool is_aarch64 = Triple(module_.getTargetTriple()).isAArch64();
  builder.CreateIntrinsic(builder.getVoidTy(), Intrinsic::vastart, {list});
  for (uint32_t offset = 0; offset < root.bytes; offset += sizeof(uint64_t)) {
    Value* argument = is_aarch64 ? aarch64_argument(builder, list, type, offset / sizeof(uint64_t))
                                 : builder.CreateVAArg(list, type);
    builder.CreateStore(argument, at(builder, root.offset + offset));
  }
  builder.CreateIntrinsic(builder.getVoidTy(), Intrinsic::vaend, {list});
}

// A result in registers has the layout that it has in memory, unless it begins with padding.
void ProbeFrame::copy_result(IRBuilder<>& builder, const Root& root, Value* result, Value* slot) {
  if (result->getType()->isIntegerTy(1)) {
    result = builder.CreateZExt(result, builder.getInt8Ty());
  }
  const uint64_t bytes = alignTo(bytes_in(result->getType()), sizeof(uint64_t));
  if (bytes != alignTo(root.bytes, sizeof(uint64_t))) {
    copy_from(builder, root, nullptr, slot);
  } else if (root.by_address) {
    Value* copy = add_variable(ArrayType::get(builder.getInt64Ty(), bytes / sizeof(uint64_t)));
    builder.CreateAlignedStore(result, copy, Align());
    builder.CreateStore(copy, slot);
  } else {
    builder.CreateAlignedStore(result, slot, Align());
  }
}

} // namespace tacit::instrumenter
