#include "instrumenter/lower/call_sites.h"

#include "abi/probes.h"
#include "instrumenter/lower/guard.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>
#include <vector>

namespace tacit::instrumenter {

using namespace llvm;

namespace {

/// A thread pointer that the optimiser knows of could be kept across a switch of fibers, and then
/// be another thread's.
Value* thread_address(IRBuilder<>& builder, Value* offset) {
  constexpr unsigned from_fs = 257;
  if (!Triple(builder.GetInsertBlock()->getModule()->getTargetTriple()).isAArch64()) {
    return builder.CreateIntToPtr(offset, builder.getPtrTy(from_fs));
  }
  CallInst* thread =
      builder.CreateCall(InlineAsm::get(FunctionType::get(builder.getPtrTy(), /*isVarArg=*/false),
                                        "mrs $0, tpidr_el0", "=r", /*hasSideEffects=*/true));
  thread->setDoesNotThrow();
  return builder.CreateGEP(builder.getInt8Ty(), thread, offset);
}

/// See abi::CallSite. A call that comes from another file counts as on the function's own line.
uint32_t relative_line(const CallBase& call, const DISubprogram* function) {
  const DILocation* place = call.getDebugLoc();
  const bool is_within = place != nullptr && function != nullptr &&
                         place->getFilename() == function->getFilename() &&
                         place->getLine() >= function->getLine();
  return 1 + (is_within ? place->getLine() - function->getLine() : 0);
}

void note_site(CallBase& call, AllocaInst* token, uint32_t line) {
  IRBuilder<> builder(when_recorded(token, &call));
  Value* field = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), load_probes(builder),
                                                    offsetof(abi::Probes, call_site_offset));
  Value* offset = unchecked(builder.CreateLoad(builder.getInt64Ty(), field));
  Value* site = thread_address(builder, offset);
  const auto store = [&](Value* value, size_t place) {
    unchecked(
        builder.CreateStore(value, builder.CreateConstGEP1_64(builder.getInt8Ty(), site, place)));
  };
  store(builder.CreateLoad(builder.getInt64Ty(), token), offsetof(abi::CallSite, caller));
  store(builder.getInt32(line), offsetof(abi::CallSite, line));
}

} // namespace

void note_call_sites(Function& function, AllocaInst* token, const CallGraph& graph,
                     ArrayRef<CallInst*> dormant) {
  std::vector<CallBase*> calls;
  for (Instruction& instruction : instructions(function)) {
    if (auto* call = dyn_cast<CallBase>(&instruction);
        call != nullptr && graph.may_reach_probe(*call) && !is_contained(dormant, call)) {
      calls.push_back(call);
    }
  }
  for (CallBase* call : calls) {
    note_site(*call, token, relative_line(*call, function.getSubprogram()));
  }
}

} // namespace tacit::instrumenter
