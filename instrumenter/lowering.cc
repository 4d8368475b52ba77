// A probe copies its roots into a frame and calls the runtime with the function's description, all
// in a cold branch. The program's variables are only loaded, so they can still live in registers.
// The entry probe's result, the token, is 0 unless the call is recorded, and guards later probes.
#include "instrumenter/lowering.h"

#include "instrumenter/attachment.h"
#include "instrumenter/exits.h"
#include "instrumenter/guard.h"
#include "instrumenter/planner.h"
#include "instrumenter/stack_paint.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace tacit {
namespace {

using namespace llvm;

/// What the marks in one function say.
struct Marked {
  const Outline* outline = nullptr;
  std::map<const void*, Value*> addresses;
  /// Each mark leaves a placeholder behind: the subject, and where it was.
  std::vector<std::pair<const void*, Instruction*>> sites;
  Instruction* after_parameters = nullptr;
  std::vector<Instruction*> placeholders;
};

Instruction* placeholder(Instruction* before, Marked& marked) {
  IRBuilder<> builder(before);
  return marked.placeholders.emplace_back(builder.Insert(new FreezeInst(builder.getFalse())));
}

void erase_variable(Value* address) {
  auto* variable = dyn_cast<AllocaInst>(address);
  if (variable != nullptr && all_of(variable->users(), [](const User* user) {
        return isa<StoreInst>(user) || cast<Instruction>(user)->isLifetimeStartOrEnd();
      })) {
    while (!variable->use_empty()) {
      cast<Instruction>(variable->user_back())->eraseFromParent();
    }
    variable->eraseFromParent();
  }
}

Marked take_marks(Function& function, const Marks& marks) {
  std::vector<std::pair<IntrinsicInst*, const Mark*>> found;
  for (Instruction& instruction : instructions(function)) {
    auto* call = dyn_cast<IntrinsicInst>(&instruction);
    StringRef text;
    if (call != nullptr && call->getIntrinsicID() == Intrinsic::var_annotation &&
        getConstantStringInfo(call->getArgOperand(1), text) && marks.find(text) != nullptr) {
      found.emplace_back(call, marks.find(text));
    }
  }
  Marked marked;
  for (const auto& [call, mark] : found) {
    Value* address = call->getArgOperand(0);
    if (mark->kind == Mark::Kind::function) {
      marked.outline = static_cast<const Outline*>(mark->subject);
    } else if (mark->kind == Mark::Kind::site) {
      marked.sites.emplace_back(mark->subject, placeholder(call, marked));
    } else {
      marked.addresses[mark->subject] = address;
      // Parameters are marked before the function's own mark, and locals after it.
      marked.after_parameters =
          marked.outline == nullptr ? placeholder(call, marked) : marked.after_parameters;
    }
    call->eraseFromParent();
    if (mark->kind != Mark::Kind::variable) {
      erase_variable(address);
    }
  }
  return marked;
}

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
      step.slot = step.op >= abi::Op::scalar ? *slot++ : 0;
      append_bytes(steps, step);
    }
  }
  append_bytes(starts, step_count());
  const std::string schema = encode_schema(plan.schema);
  std::string head;
  append_bytes(head, abi::Function{static_cast<uint32_t>(plan.probes.size()), step_count(),
                                   static_cast<uint32_t>(schema.size()), max_elements, static_cast<uint32_t>(slots.count)});
  return head + starts + steps + schema;
}

class ProbeInserter {
public:
  ProbeInserter(Function& function, const Marked& marked, const Plan& plan, unsigned max_elements)
      : function_(function), module_(*function.getParent()), marked_(marked), plan_(plan) {
    IRBuilder<> builder(&function.getEntryBlock().front());
    frame_ = builder.CreateAlloca(
        ArrayType::get(builder.getInt64Ty(), plan.frame_bytes / sizeof(uint64_t)));
    token_ = builder.CreateAlloca(builder.getInt64Ty());
    site_ = builder.CreateAlloca(builder.getInt32Ty());
    description_ = add_global(ConstantDataArray::getString(
        module_.getContext(), describe(plan, max_elements), /*AddNull=*/false));
    description_->setConstant(true);
    number_ = add_global(builder.getInt32(0));
  }

  [[nodiscard]] AllocaInst* token() const { return token_; }

  void insert(Instruction* entry, ArrayRef<Instruction*> exits) {
    // A function that is said to be pure would lose its probes.
    function_.removeFnAttr(Attribute::Memory);
    insert_resumptions();
    insert_entry(entry);
    for (const auto& [subject, place] : marked_.sites) {
      insert_site(subject, place);
    }
    for (Instruction* exit : exits) {
      if (!isa<CallInst>(exit)) {
        insert_later(isa<ReturnInst>(exit) ? abi::exit_probe : abi::thrown_probe, exit);
      }
    }
  }

private:
  GlobalVariable* add_global(Constant* contents) {
    auto* global = new GlobalVariable(module_, contents->getType(), /*isConstant=*/false,
                                      GlobalValue::PrivateLinkage, contents, "tacit.function");
    global->setAlignment(Align(alignof(abi::Function)));
    GlobalValue::SanitizerMetadata exempt;
    exempt.NoAddress = exempt.NoHWAddress = 1;
    global->setSanitizerMetadata(exempt);
    return global;
  }

  Value* in_frame(IRBuilder<>& builder, size_t offset) const {
    return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), frame_, offset);
  }

  void insert_entry(Instruction* place) {
    IRBuilder<> builder(place);
    builder.CreateStore(builder.getInt64(0), token_);
    // The last site is the closing brace, where control can reach that.
    builder.CreateStore(builder.getInt32(std::max<size_t>(plan_.schema.sites.size(), 1) - 1),
                        site_);
    builder.SetInsertPoint(when_recording(place));
    copy_roots(builder, abi::entry_probe, nullptr);
    builder.CreateStore(call_runtime(builder, offsetof(abi::Probes, enter), builder.getInt64Ty(),
                                     {description_, number_, frame_}),
                        token_);
  }

  void insert_site(const void* subject, Instruction* place) {
    const Outline& outline = *marked_.outline;
    for (uint32_t i = 0; i < outline.returns.size(); ++i) {
      if (outline.returns[i].statement == subject) {
        IRBuilder<> builder(place);
        builder.CreateStore(builder.getInt32(i), site_);
      }
    }
    for (uint32_t i = 0; i < outline.inner.size(); ++i) {
      if (outline.inner[i].loop == subject || outline.inner[i].marker == subject) {
        insert_later(abi::first_inner_probe + i, place);
      }
    }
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
    const auto* returned = dyn_cast<ReturnInst>(place);
    copy_roots(builder, probe, returned == nullptr ? nullptr : returned->getReturnValue());
    builder.CreateStore(token, in_frame(builder, offsetof(abi::Position, call)));
    builder.CreateStore(builder.getInt32(probe), in_frame(builder, offsetof(abi::Position, probe)));
    builder.CreateStore(builder.CreateLoad(builder.getInt32Ty(), site_),
                        in_frame(builder, offsetof(abi::Position, site)));
    call_runtime(builder, offsetof(abi::Probes, probe), builder.getVoidTy(),
                 {description_, number_, frame_});
  }

  /// After setjmp, tells the runtime that the calls above this one are over.
  void insert_resumptions() {
    std::vector<Instruction*> places;
    for (Instruction& instruction : instructions(function_)) {
      const auto* call = dyn_cast<CallInst>(&instruction);
      if (call != nullptr && call->canReturnTwice() &&
          call->getCalledOperand()->getName().contains("setjmp")) {
        places.push_back(instruction.getNextNode());
      }
    }
    for (Instruction* place : places) {
      IRBuilder<> builder(place);
      call_runtime(builder, offsetof(abi::Probes, resume), builder.getVoidTy(),
                   {when_recorded(builder, place)});
    }
  }

  [[nodiscard]] uint64_t bytes_in(Type* type) const {
    return module_.getDataLayout().getTypeAllocSize(type).getKnownMinValue();
  }

  /// Where the root's value is, or null if this file has no such thing.
  Value* address_of(IRBuilder<>& builder, const Root& root) {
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

  void copy_roots(IRBuilder<>& builder, uint32_t probe, Value* result) {
    for (const Root& root : plan_.probes[probe].roots) {
      Value* slot = in_frame(builder, root.offset);
      if (root.source == Root::Source::self) {
        builder.CreateStore(function_.getArg(function_.hasStructRetAttr() ? 1 : 0), slot);
      } else if (root.source == Root::Source::result && result != nullptr) {
        copy_result(builder, root, result, slot);
      } else {
        copy_from(builder, root, address_of(builder, root), slot);
      }
    }
  }

  static void copy_from(IRBuilder<>& builder, const Root& root, Value* address, Value* slot) {
    if (root.by_address) {
      builder.CreateStore(
          address != nullptr ? address : ConstantPointerNull::get(builder.getPtrTy()), slot);
    } else if (address != nullptr) {
      unchecked(builder.CreateMemCpy(slot, Align(), address, Align(), root.bytes));
    } else {
      builder.CreateMemSet(slot, builder.getInt8(abi::paint), root.bytes, Align());
    }
  }

  /// A result in registers has the layout that it has in memory, unless it begins with padding.
  void copy_result(IRBuilder<>& builder, const Root& root, Value* result, Value* slot) {
    if (result->getType()->isIntegerTy(1)) {
      result = builder.CreateZExt(result, builder.getInt8Ty());
    }
    const uint64_t bytes = alignTo(bytes_in(result->getType()), sizeof(uint64_t));
    if (bytes != alignTo(root.bytes, sizeof(uint64_t))) {
      copy_from(builder, root, nullptr, slot);
    } else if (root.by_address) {
      Value* copy = IRBuilder<>(frame_).CreateAlloca(
          ArrayType::get(builder.getInt64Ty(), bytes / sizeof(uint64_t)));
      builder.CreateAlignedStore(result, copy, Align());
      builder.CreateStore(copy, slot);
    } else {
      builder.CreateAlignedStore(result, slot, Align());
    }
  }

  Function& function_;
  Module& module_;
  const Marked& marked_;
  const Plan& plan_;
  AllocaInst* frame_;
  AllocaInst* token_;
  AllocaInst* site_;
  GlobalVariable* description_;
  GlobalVariable* number_;
};

/// The locals that probes look at, which may not have been written yet.
void add_probed_locals(const Marked& marked, std::vector<AllocaInst*>& painted) {
  for (const Outline::Inner& inner : marked.outline->inner) {
    for (const auto& [name, local] : inner.locals) {
      const auto found = marked.addresses.find(local);
      auto* variable =
          found == marked.addresses.end() ? nullptr : dyn_cast<AllocaInst>(found->second);
      if (variable != nullptr && !is_contained(painted, variable)) {
        painted.push_back(variable);
      }
    }
  }
}

void instrument(Function& function, Marked& marked, Planner& planner, const Settings& settings,
                Lowering options) {
  std::vector<AllocaInst*> painted = exposed_variables(function);
  add_probed_locals(marked, painted);
  Instruction* start =
      placeholder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca(), marked);
  const bool may_throw = options.has_exceptions && !function.doesNotThrow();
  if (marked.outline->selected) {
    const Plan plan = planner.plan(*marked.outline);
    Instruction* entry = marked.after_parameters != nullptr
                             ? marked.after_parameters
                             : placeholder(start->getNextNode(), marked);
    ProbeInserter probes(function, marked, plan, settings.max_elements);
    const std::vector<CallInst*> dormant =
        options.optimizes &&
                none_of(painted, [](const AllocaInst* each) { return is_announced_array(*each); })
            ? keep_tail_calls(function, probes.token())
            : std::vector<CallInst*>();
    if (may_throw) {
      route_exceptions(function, dormant);
    }
    probes.insert(entry, exits_of(function));
  } else if (may_throw &&
             any_of(painted, [](const AllocaInst* each) { return is_announced_array(*each); })) {
    route_exceptions(function, {});
  }
  paint(painted, start, exits_of(function));
}

void erase_unused_annotation_text(Module& module) {
  for (GlobalVariable& global : make_early_inc_range(module.globals())) {
    if (global.getSection() == "llvm.metadata" && global.hasPrivateLinkage() &&
        global.use_empty()) {
      global.eraseFromParent();
    }
  }
}

} // namespace

void lower_marks(Module& module, const Marks& marks, Lowering options) {
  Planner planner(marks.settings());
  for (Function& function : module) {
    Marked marked = take_marks(function, marks);
    if (marked.outline != nullptr) {
      instrument(function, marked, planner, marks.settings(), options);
    }
    for (Instruction* each : marked.placeholders) {
      each->eraseFromParent();
    }
  }
  erase_unused_annotation_text(module);
  if (module.getNamedGlobal(abi::probes_symbol) != nullptr) {
    add_attachment(module);
  }
}

} // namespace tacit
