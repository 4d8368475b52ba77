#include "instrumenter/lower/stack_paint.h"

#include "abi/probes.h"
#include "base/clang_versions.h"
#include "instrumenter/lower/guard.h"

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace tacit::instrumenter {
namespace {

using namespace llvm;

/// Painting more would touch stack that the program may never reach.
constexpr uint64_t max_painted_bytes = uint64_t{1} << 16U;

uint64_t element_bytes(const AllocaInst& variable) {
  return variable.getModule()
      ->getDataLayout()
      .getTypeAllocSize(variable.getAllocatedType())
      .getKnownMinValue();
}

/// Whether the type initialises itself, as the standard library's classes do. They are most of the
/// temporaries in C++ code, and painting them would slow the build a lot.
bool initialises_itself(const AllocaInst& variable) {
  const auto* record = dyn_cast<StructType>(variable.getAllocatedType());
  return record != nullptr && record->hasName() && !record->getName().contains("::optional") &&
         (record->getName().starts_with("class.std::") ||
          record->getName().starts_with("class.__gnu_cxx::"));
}

void announce(IRBuilder<>& builder, size_t entry, AllocaInst& array) {
  call_runtime(builder, entry, builder.getVoidTy(),
               {&array, builder.getInt64(element_bytes(array))});
}

void begin_life(IRBuilder<>& builder, AllocaInst& variable) {
  Value* count = builder.CreateZExtOrTrunc(variable.getArraySize(), builder.getInt64Ty());
  Value* bytes = builder.CreateMul(count, builder.getInt64(element_bytes(variable)));
  Value* limit = builder.getInt64(max_painted_bytes);
  bytes = builder.CreateSelect(builder.CreateICmpULT(bytes, limit), bytes, limit);
  unchecked(
      builder.CreateMemSet(&variable, builder.getInt8(abi::paint), bytes, variable.getAlign()));
  if (is_announced_array(variable)) {
    announce(builder, offsetof(abi::Probes, array_begins), variable);
  }
}

void end_lives(Instruction* place, ArrayRef<AllocaInst*> arrays) {
  if (!arrays.empty()) {
    IRBuilder<> builder(when_recording(place));
    for (AllocaInst* array : arrays) {
      announce(builder, offsetof(abi::Probes, array_ends), *array);
    }
  }
}

std::vector<Instruction*> lifetime_marks(AllocaInst& variable, Intrinsic::ID kind) {
  std::vector<Instruction*> marks;
  for (User* user : variable.users()) {
    if (auto* call = dyn_cast<IntrinsicInst>(user);
        call != nullptr && call->getIntrinsicID() == kind) {
      marks.push_back(call);
    }
  }
  return marks;
}

} // namespace

std::vector<AllocaInst*> exposed_variables(Function& function) {
  std::vector<AllocaInst*> exposed;
  for (Instruction& instruction : instructions(function)) {
    auto* variable = dyn_cast<AllocaInst>(&instruction);
    // A struct that is only copied may still reach a probe, as an argument or a result.
    if (variable != nullptr && element_bytes(*variable) != 0 && !initialises_itself(*variable) &&
        (variable->getAllocatedType()->isStructTy() || base::may_be_captured(variable))) {
      exposed.push_back(variable);
    }
  }
  return exposed;
}

bool is_announced_array(const AllocaInst& variable) {
  return variable.isStaticAlloca() && !variable.isArrayAllocation() &&
         variable.getAllocatedType()->isArrayTy() && element_bytes(variable) <= max_painted_bytes;
}

void paint(ArrayRef<AllocaInst*> variables, Instruction* start, ArrayRef<Instruction*> exits) {
  std::vector<AllocaInst*> from_the_start;
  std::vector<AllocaInst*> arrays;
  for (AllocaInst* variable : variables) {
    if (is_announced_array(*variable)) {
      variable->setAlignment(std::max(variable->getAlign(), Align(abi::granule)));
      arrays.push_back(variable);
      for (Instruction* death : lifetime_marks(*variable, Intrinsic::lifetime_end)) {
        end_lives(death, variable);
      }
    }
    std::vector<Instruction*> births = lifetime_marks(*variable, Intrinsic::lifetime_start);
    if (births.empty() && variable->isStaticAlloca()) {
      from_the_start.push_back(variable);
    } else if (births.empty()) {
      births.push_back(variable);
    }
    for (Instruction* birth : births) {
      IRBuilder<> builder(when_recording(birth->getNextNode()));
      begin_life(builder, *variable);
    }
  }
  for (Instruction* exit : exits) {
    // A return has passed the end of every lifetime that is marked. An exception may not have.
    std::vector<AllocaInst*> alive = arrays;
    std::erase_if(alive, [&](AllocaInst* each) {
      return isa<ReturnInst>(exit) && !is_contained(from_the_start, each);
    });
    end_lives(exit, alive);
  }
  if (!from_the_start.empty()) {
    IRBuilder<> builder(when_recording(start));
    for (AllocaInst* variable : from_the_start) {
      begin_life(builder, *variable);
    }
  }
}

} // namespace tacit::instrumenter
