// A probe copies its roots into a frame and calls the runtime with the function's description, all
// in a cold branch. The program's variables are only loaded, so they can still live in registers.
// The entry probe's result, the token, is 0 unless the call is recorded, and guards later probes.
#include "instrumenter/lower/probes.h"

#include "base/compression.h"
#include "instrumenter/lower/exits.h"
#include "instrumenter/lower/guard.h"

#include <llvm/IR/Module.h>

namespace tacit::instrumenter {

using namespace base;
using namespace trace;

namespace {

using namespace llvm;

template <typename T>
void append_bytes(std::string& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

std::string describe(const Plan& plan, unsigned max_elements) {
  std::string starts;
  std::string steps;
  const auto step_count = [&] { return static_cast<uint32_t>(steps.size() / sizeof(abi::Step)); };
  const Slots slots = slots_of(plan.schema);
  for (size_t probe = 0; probe < plan.probes.size(); ++probe) {
    append_bytes(starts, step_count());
    auto slot = slots.of_variables[probe].begin();
    for (abi::Step step : plan.probes[probe].steps) {
      step.slot = abi::gives_value(step.op) ? *slot++ : 0;
      append_bytes(steps, step);
    }
  }
  append_bytes(starts, step_count());
  const std::string schema = compress(encode_schema(plan.schema));
  std::string head;
  append_bytes(head, abi::Function{static_cast<uint32_t>(plan.probes.size()), step_count(),
                                   static_cast<uint32_t>(schema.size()), max_elements,
                                   static_cast<uint32_t>(slots.count)});
  return head + starts + steps + schema;
}

class ProbeInserter {
public:
  ProbeInserter(Function& function, const Marked& marked, const Plan& plan, unsigned max_elements)
      : frame_(function, marked, plan),
        token_(frame_.add_variable(Type::getInt64Ty(function.getContext()))),
        description_(add_global(*function.getParent(),
                                ConstantDataArray::getString(function.getContext(),
                                                             describe(plan, max_elements),
                                                             /*AddNull=*/false),
                                /*is_constant=*/true)),
        number_(add_global(*function.getParent(),
                           ConstantInt::get(Type::getInt32Ty(function.getContext()), 0),
                           /*is_constant=*/false)) {}

  [[nodiscard]] AllocaInst* token() const { return token_; }

  void insert(Instruction* entry, ArrayRef<Instruction*> exits) {
    // After setjmp, the runtime is told that the calls above this one are over.
    for (Instruction* place : frame_.resumptions()) {
      IRBuilder<> builder(place);
      call_runtime(builder, offsetof(abi::Probes, resume), builder.getVoidTy(),
                   {when_recorded(builder, place)});
    }
    for (const auto& [probe, place] : frame_.mark_sites()) {
      insert_later(probe, place);
    }
    insert_entry(entry);
    for (Instruction* exit : exits) {
      if (!isa<CallInst>(exit)) {
        insert_later(isa<ReturnInst>(exit) ? abi::exit_probe : abi::thrown_probe, exit);
      }
    }
  }

private:
  void insert_entry(Instruction* place) {
    IRBuilder<> builder(place);
    builder.CreateStore(builder.getInt64(0), token_);
    builder.SetInsertPoint(when_recording(place));
    frame_.copy_roots(builder, abi::entry_probe, place);
    builder.CreateStore(call_runtime(builder, offsetof(abi::Probes, enter), builder.getInt64Ty(),
                                     {description_, number_, frame_.at(builder, 0)}),
                        token_);
  }

  /// Moves the builder into a branch that runs if this call is recorded, and returns the token.
  Value* when_recorded(IRBuilder<>& builder, Instruction* place) {
    Value* token = builder.CreateLoad(builder.getInt64Ty(), token_);
    builder.SetInsertPoint(when_set(token, place));
    return token;
  }

  void insert_later(uint32_t probe, Instruction* place) {
    IRBuilder<> builder(place);
    Value* token = when_recorded(builder, place);
    frame_.copy_roots(builder, probe, place);
    builder.CreateStore(token, frame_.at(builder, offsetof(abi::Position, call)));
    builder.CreateStore(builder.getInt32(probe),
                        frame_.at(builder, offsetof(abi::Position, probe)));
    builder.CreateStore(frame_.load_site(builder),
                        frame_.at(builder, offsetof(abi::Position, site)));
    call_runtime(builder, offsetof(abi::Probes, probe), builder.getVoidTy(),
                 {description_, number_, frame_.at(builder, 0)});
  }

  ProbeFrame frame_;
  AllocaInst* token_;
  GlobalVariable* description_;
  GlobalVariable* number_;
};

} // namespace

void insert_probes(Function& function, const Marked& marked, const Plan& plan,
                   ProbeOptions options) {
  // A function that is said to be pure would lose its probes.
  function.removeFnAttr(Attribute::Memory);
  ProbeInserter probes(function, marked, plan, options.max_elements);
  const std::vector<CallInst*> dormant = options.keeps_tail_calls
                                             ? keep_tail_calls(function, probes.token())
                                             : std::vector<CallInst*>();
  if (options.may_throw) {
    route_exceptions(function, dormant);
  }
  probes.insert(marked.entry, exits_of(function));
}

} // namespace tacit::instrumenter
