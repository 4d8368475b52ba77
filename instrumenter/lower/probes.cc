// A probe copies its roots into a frame and calls the runtime with the function's description, all
// in a cold branch. The program's variables are only loaded, so they can still live in registers.
// The entry probe's result, the token, is an abi::Call, and guards the later probes.
#include "instrumenter/lower/probes.h"

#include "instrumenter/lower/call_sites.h"
#include "instrumenter/lower/exits.h"
#include "instrumenter/lower/guard.h"
#include "trace/model/description.h"
#include "trace/model/point.h"

#include <llvm/IR/Module.h>

namespace tacit::instrumenter {

using namespace base;
using namespace trace;

namespace {

using namespace llvm;

Description describe(const Plan& plan, const ProbeOptions& options) {
  Description description{plan.schema, {}, options.max_elements, options.is_pure};
  for (const ProbePlan& probe : plan.probes) {
    description.steps.push_back(probe.steps);
  }
  return description;
}

GlobalVariable* add_description(Module& module, const Description& description) {
  return add_global(module,
                    ConstantDataArray::getString(module.getContext(),
                                                 encode_description(description),
                                                 /*AddNull=*/false),
                    /*is_constant=*/true);
}

/// An abi::FunctionNumber.
GlobalVariable* add_number(Module& module) {
  return add_global(module, ConstantInt::get(Type::getInt32Ty(module.getContext()), 0),
                    /*is_constant=*/false);
}

abi::Types types_of(const FunctionSchema& schema) {
  abi::Types types = 0;
  for (const ObjectUse& use : objects_of(schema)) {
    types |= abi::Types{1} << encapsulation_of(schema, use) % abi::type_bits;
  }
  return types;
}

/// An abi::Callee.
GlobalVariable* add_callee(Module& module, const Plan& plan, const ProbeOptions& options,
                           LinkedTypeTable& linked_types) {
  IRBuilder<> builder(module.getContext());
  Constant* description = add_description(module, describe(plan, options));
  Constant* work = plan.work.is_announced() ? linked_types.describe(plan)
                                            : ConstantPointerNull::get(builder.getPtrTy());
  return add_global(
      module,
      ConstantStruct::getAnon(
          {description, work, builder.getInt64(types_of(plan.schema)), builder.getInt32(0)}),
      /*is_constant=*/false);
}

class ProbeInserter {
public:
  ProbeInserter(Function& function, const Marked& marked, const Plan& plan, GlobalVariable* callee)
      : frame_(function, marked, plan),
        token_(frame_.add_variable(Type::getInt64Ty(function.getContext()))), callee_(callee) {}

  [[nodiscard]] AllocaInst* token() const { return token_; }

  void insert_entry_alone(Instruction* entry) {
    frame_.mark_sites();
    insert_entry(entry);
    IRBuilder<> builder(when_recorded(token_, entry));
    call_probe(builder, abi::exit_probe);
  }

  void insert(Instruction* entry, ArrayRef<Instruction*> exits) {
    // After setjmp, the runtime is told that the calls above this one are over.
    for (Instruction* place : frame_.resumptions()) {
      IRBuilder<> builder(when_recorded(token_, place));
      call_runtime(builder, offsetof(abi::Probes, resume), builder.getVoidTy(),
                   {load_token(builder)});
      note_resumption(builder, frame_);
    }
    for (const auto& [probe, place] : frame_.mark_sites()) {
      IRBuilder<> builder(when_recorded(token_, place));
      frame_.copy_roots(builder, probe, place);
      call_probe(builder, probe);
    }
    insert_entry(entry);
    for (Instruction* exit : exits) {
      insert_exit(exit);
    }
  }

private:
  Value* load_token(IRBuilder<>& builder) const {
    return builder.CreateLoad(builder.getInt64Ty(), token_);
  }

  void insert_entry(Instruction* place) {
    IRBuilder<> builder(&*token_->getParent()->getFirstNonPHIOrDbgOrAlloca());
    builder.CreateStore(builder.getInt64(0), token_);
    builder.SetInsertPoint(when_recording(place));
    frame_.copy_roots(builder, abi::entry_probe, place);
    Value* call = call_runtime(builder, offsetof(abi::Probes, enter), builder.getInt64Ty(),
                               {callee_, frame_.at(builder, 0)});
    builder.CreateStore(call, token_);
  }

  void insert_exit(Instruction* place) {
    IRBuilder<> builder(place);
    builder.SetInsertPoint(when_set(load_token(builder), place));
    const uint32_t probe = isa<CallInst>(place)     ? abi::tail_call_probe
                           : isa<ReturnInst>(place) ? abi::exit_probe
                                                    : abi::thrown_probe;
    if (probe != abi::tail_call_probe) {
      frame_.copy_roots(builder, probe, place);
    }
    call_probe(builder, probe);
  }

  void call_probe(IRBuilder<>& builder, uint32_t probe) {
    builder.CreateStore(load_token(builder), frame_.at(builder, offsetof(abi::Position, call)));
    builder.CreateStore(builder.getInt32(probe),
                        frame_.at(builder, offsetof(abi::Position, probe)));
    builder.CreateStore(frame_.load_site(builder),
                        frame_.at(builder, offsetof(abi::Position, site)));
    call_runtime(builder, offsetof(abi::Probes, probe), builder.getVoidTy(),
                 {callee_, frame_.at(builder, 0)});
  }

  ProbeFrame frame_;
  AllocaInst* token_;
  GlobalVariable* callee_;
};

} // namespace

LinkedTypeTable::SampleSink record_objects(Module& module, const LinkedType& type) {
  return {type.columns,
          add_description(module,
                          {type.schema, {sample_steps(type)}, abi::ObjectSample::max_path_bytes}),
          add_number(module)};
}

void insert_probes(Function& function, const Marked& marked, const Plan& plan,
                   const CallGraph& graph, LinkedTypeTable& linked_types, ProbeOptions options) {
  // A function that is said to be pure would lose its probes.
  function.removeFnAttr(Attribute::Memory);
  ProbeInserter probes(function, marked, plan,
                       add_callee(*function.getParent(), plan, options, linked_types));
  if (marked.outline->is_coroutine) {
    probes.insert_entry_alone(marked.entry);
    return;
  }
  note_touches(function, plan.work,
               [&](Instruction* place) { return when_recorded(probes.token(), place); });
  const std::vector<CallInst*> dormant = options.keeps_tail_calls
                                             ? keep_tail_calls(function, probes.token())
                                             : std::vector<CallInst*>();
  note_call_sites(function, probes.token(), graph, dormant);
  if (options.may_throw) {
    route_exceptions(function, dormant);
  }
  probes.insert(marked.entry, exits_of(function));
}

} // namespace tacit::instrumenter
