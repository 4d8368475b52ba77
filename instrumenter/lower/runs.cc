#include "instrumenter/lower/runs.h"

#include "abi/probes.h"
#include "instrumenter/lower/exits.h"
#include "instrumenter/lower/guard.h"

namespace tacit::instrumenter {

using namespace llvm;

void make_calls_runs(Function& function, const Outline::Run& run, Instruction* start,
                     bool may_throw) {
  const auto begin_run = [](IRBuilder<>& builder, Value* name) {
    call_runtime(builder, offsetof(abi::Probes, begin_run), builder.getVoidTy(), {name})
        ->setCallingConv(CallingConv::C);
  };
  function.removeFnAttr(Attribute::Memory);
  IRBuilder<> builder(when_recording(start));
  Value* name = builder.CreateGlobalString(run.name);
  if (const std::optional<size_t> index = run.naming_parameter;
      index && function.arg_size() == run.parameters &&
      function.getArg(*index)->getType()->isPointerTy()) {
    Value* given = function.getArg(*index);
    name = builder.CreateSelect(builder.CreateIsNull(given), name, given);
  }
  begin_run(builder, name);
  if (may_throw) {
    route_exceptions(function, {});
  }
  for (Instruction* exit : exits_of(function)) {
    builder.SetInsertPoint(when_recording(exit));
    begin_run(builder, ConstantPointerNull::get(builder.getPtrTy()));
  }
}

} // namespace tacit::instrumenter
