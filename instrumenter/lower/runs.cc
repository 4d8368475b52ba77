#include "instrumenter/lower/runs.h"

#include "abi/probes.h"
#include "instrumenter/lower/exits.h"
#include "instrumenter/lower/guard.h"

namespace tacit::instrumenter {

using namespace llvm;

void make_calls_runs(Function& function, const Outline::Run& run, Instruction* start,
                     bool may_throw) {
  const auto call = [](IRBuilder<>& builder, size_t entry, SmallVector<Value*> arguments) {
    const std::array<Type*, 1> pointer{builder.getPtrTy()};
    arguments.push_back(
        builder.CreateIntrinsic(Intrinsic::addressofreturnaddress, pointer, ArrayRef<Value*>()));
    call_runtime(builder, entry, builder.getVoidTy(), arguments)->setCallingConv(CallingConv::C);
  };
  // The runtime tells the calls apart by their frames.
  function.removeFnAttr(Attribute::AlwaysInline);
  function.addFnAttr(Attribute::NoInline);
  function.removeFnAttr(Attribute::Memory);
  IRBuilder<> builder(when_recording(start));
  Value* name = builder.CreateGlobalString(run.name);
  if (const std::optional<size_t> index = run.naming_parameter;
      index && function.arg_size() == run.parameters &&
      function.getArg(*index)->getType()->isPointerTy()) {
    Value* given = function.getArg(*index);
    name = builder.CreateSelect(builder.CreateIsNull(given), name, given);
  }
  call(builder, offsetof(abi::Probes, enter_test), {name});
  if (may_throw) {
    route_exceptions(function, {});
  }
  for (Instruction* exit : exits_of(function)) {
    builder.SetInsertPoint(when_recording(exit));
    call(builder, offsetof(abi::Probes, leave_test), {});
  }
}

} // namespace tacit::instrumenter
