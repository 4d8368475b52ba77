// The IR side of the plugin. Each function goes through these passes:
//
//   1. Take its marks out, which leaves the addresses of its variables and the places of its
//   points.
//   2. Plan from the AST what is read at each point, and by which steps.
//   3. Insert probes that hand those steps to the runtime or, with a spec, checks that follow them.
//   4. Paint its fresh locals, so that an unset value is not taken for a real one, and tell the
//      runtime the extent of its arrays.
//
// A function that may recur keeps a plain copy, which runs when the program is dormant. Then the
// module gets a constructor that attaches it to the runtime, and lists its functions.
#include "instrumenter/lowering.h"

#include "base/byte_writer.h"
#include "instrumenter/api/call_hooks.h"
#include "instrumenter/enforce/checks.h"
#include "instrumenter/enforce/object_checks.h"
#include "instrumenter/lower/attachment.h"
#include "instrumenter/lower/counters.h"
#include "instrumenter/lower/exits.h"
#include "instrumenter/lower/guard.h"
#include "instrumenter/lower/mutants.h"
#include "instrumenter/lower/plain_copies.h"
#include "instrumenter/lower/probes.h"
#include "instrumenter/lower/purity.h"
#include "instrumenter/lower/runs.h"
#include "instrumenter/lower/stack_paint.h"
#include "instrumenter/lower/take_marks.h"
#include "instrumenter/observe/observation.h"
#include "instrumenter/plan/planner.h"

#include <clang/AST/Decl.h>
#include <llvm/IR/Module.h>

namespace tacit::instrumenter {

using namespace base;
using namespace spec;

namespace {

using namespace llvm;

constexpr StringRef personality_symbol = "__gxx_personality_v0";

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

/// A function may change a large parameter in place, where the exit's steps would see it.
bool reads_parameter_in_place(const Root& root) {
  return root.source == Root::Source::variable && root.by_address;
}

void instrument(Function& function, Marked& marked, Planner& planner, const Settings& settings,
                const CallGraph& graph, LinkedTypeTable& linked_types, Lowering options,
                bool is_pure, ByteWriter& catalogue, std::optional<Observation>& observation) {
  // A coroutine's locals outlive the call.
  std::vector<AllocaInst*> painted =
      function.isPresplitCoroutine() ? std::vector<AllocaInst*>() : exposed_variables(function);
  add_probed_locals(marked, painted);
  Instruction* start =
      placeholder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca(), marked);
  marked.entry = marked.entry != nullptr ? marked.entry : placeholder(start->getNextNode(), marked);
  const bool may_throw =
      options.has_exceptions && !function.doesNotThrow() && !function.isPresplitCoroutine();
  const bool has_arrays =
      any_of(painted, [](const AllocaInst* each) { return is_announced_array(*each); });

  if (marked.outline->selected) {
    const Plan plan = planner.plan(*marked.outline);
    is_pure = is_pure && none_of(plan.probes[0].roots, reads_parameter_in_place);
    if (options.enforced != nullptr) {
      insert_checks(function, marked, plan, settings, *options.enforced, linked_types, may_throw,
                    is_pure);
    } else {
      add_to_catalogue(plan, marked.outline->code, catalogue);
      insert_probes(function, marked, plan, graph, linked_types,
                    {settings.max_elements, may_throw, options.optimizes && !has_arrays, is_pure});
    }
  }
  if (may_throw && has_arrays) {
    route_exceptions(function, {});
  }
  if (observation) {
    observation->hook(function, marked.entry);
  }
  if (marked.outline->run && options.enforced == nullptr) {
    make_calls_runs(function, *marked.outline->run, start, may_throw);
  }
  paint(painted, start, exits_of(function));
}

/// Probes see exceptions through the C++ library's personality routine. Code that did not use that
/// before must still link without the library, and then nothing can throw.
void weaken_personality(Module& module) {
  if (Function* personality = module.getFunction(personality_symbol)) {
    personality->setLinkage(GlobalValue::ExternalWeakLinkage);
  }
}

} // namespace

void lower_marks(Module& module, const Marks& marks, Lowering options) {
  lower_mutants(module, marks.mutants());
  Planner planner(marks.settings(), marks.discarded);
  ByteWriter catalogue;
  const std::string literals =
      options.enforced == nullptr ? marks.settings().has_probes ? list_literals(module) : "" : "";
  const CallGraph graph(module);
  LinkedTypeTable linked_types(module, [&](const LinkedType& type) {
    return options.enforced == nullptr ? record_objects(module, type)
                                       : check_objects(module, type, *options.enforced,
                                                       marks.settings().continues_after_violation);
  });
  PlainCopies copies;
  BlockCounters counters(marks.settings().counts_undefined);
  const bool had_personality = module.getFunction(personality_symbol) != nullptr;
  MarkedFunctions functions;
  for (Function& function : module) {
    if (Marked marked = take_marks(function, marks); marked.outline != nullptr) {
      functions.emplace_back(&function, std::move(marked));
    } else {
      erase_placeholders(marked);
    }
  }
  const std::set<const Function*> pure =
      marks.settings().has_probes ? pure_functions(module) : std::set<const Function*>();
  std::optional<Observation> observation;
  if (marks.settings().observes) {
    observation.emplace(module, marks, functions);
  }
  std::optional<CallHooks> call_hooks;
  if (marks.settings().counts_blocks) {
    call_hooks.emplace(module, marks);
  }
  for (auto& [function, marked] : functions) {
    if (call_hooks && marked.outline->selected && !marked.outline->is_coroutine) {
      call_hooks->add_to(*function, marked, counters.add_to(*function));
    }
    if (marked.outline->selected && options.enforced == nullptr && graph.may_recur(*function)) {
      copies.add(*function);
    }
    instrument(*function, marked, planner, marks.settings(), graph, linked_types, options,
               pure.contains(function), catalogue, observation);
    erase_placeholders(marked);
  }
  copies.install();
  counters.finish();
  if (call_hooks) {
    call_hooks->finish();
  }
  erase_unused_annotation_text(module);
  if (!had_personality) {
    weaken_personality(module);
  }
  if (module.getNamedGlobal(abi::probes_symbol) != nullptr || observation) {
    add_attachment(module, catalogue.bytes + literals,
                   observation ? observation->finish() : nullptr, options.enforced != nullptr);
  }
}

} // namespace tacit::instrumenter
