// Finds the marks in each function, and has probes or checks put in their place.
#include "instrumenter/lowering.h"

#include "base/byte_writer.h"
#include "instrumenter/enforce/checks.h"
#include "instrumenter/lower/attachment.h"
#include "instrumenter/lower/exits.h"
#include "instrumenter/lower/guard.h"
#include "instrumenter/lower/probes.h"
#include "instrumenter/lower/stack_paint.h"
#include "instrumenter/plan/planner.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace tacit::instrumenter {

using namespace base;
using namespace spec;

namespace {

using namespace llvm;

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
      marked.entry = marked.outline == nullptr ? placeholder(call, marked) : marked.entry;
    }
    call->eraseFromParent();
    if (mark->kind != Mark::Kind::variable) {
      erase_variable(address);
    }
  }
  return marked;
}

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

/// As trace::Listed entries.
void list(const Plan& plan, ByteWriter& catalogue) {
  const auto add = [&](const std::string& file, const std::string& signature, size_t exits) {
    catalogue.sized(file);
    catalogue.sized(signature);
    catalogue.varint(exits);
  };
  add(plan.schema.file, plan.schema.signature, plan.schema.sites.size());
  for (const std::string& file : plan.type_files) {
    if (file != plan.schema.file) {
      add(file, "", 0);
    }
  }
}

void instrument(Function& function, Marked& marked, Planner& planner, const Settings& settings,
                Lowering options, ByteWriter& catalogue) {
  std::vector<AllocaInst*> painted = exposed_variables(function);
  add_probed_locals(marked, painted);
  Instruction* start =
      placeholder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca(), marked);
  const bool may_throw = options.has_exceptions && !function.doesNotThrow();
  const bool has_arrays =
      any_of(painted, [](const AllocaInst* each) { return is_announced_array(*each); });

  if (marked.outline->selected) {
    const Plan plan = planner.plan(*marked.outline);
    marked.entry =
        marked.entry != nullptr ? marked.entry : placeholder(start->getNextNode(), marked);
    if (options.enforced != nullptr) {
      insert_checks(function, marked, plan, settings, *options.enforced, may_throw);
    } else {
      list(plan, catalogue);
      insert_probes(function, marked, plan,
                    {settings.max_elements, may_throw, options.optimizes && !has_arrays});
    }
  }
  if (may_throw && has_arrays) {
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
  ByteWriter catalogue;
  for (Function& function : module) {
    Marked marked = take_marks(function, marks);
    if (marked.outline != nullptr) {
      instrument(function, marked, planner, marks.settings(), options, catalogue);
    }
    for (Instruction* each : marked.placeholders) {
      each->eraseFromParent();
    }
  }
  erase_unused_annotation_text(module);
  if (module.getNamedGlobal(abi::probes_symbol) != nullptr) {
    add_attachment(module, catalogue.bytes, options.enforced != nullptr);
  }
}

} // namespace tacit::instrumenter
