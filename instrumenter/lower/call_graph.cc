// Both questions are answered from the graph's strongly connected components. A call through a
// pointer goes to a node for its type, and from there to each function of that type whose address
// is taken. Cycles through other files are not seen.
#include "instrumenter/lower/call_graph.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

#include <unordered_map>
#include <vector>

namespace tacit::instrumenter {
namespace {

struct Node {
  const llvm::Function* function = nullptr; ///< null for a type
  std::vector<const Node*> callees;
  bool may_have_probe = true;
};

} // namespace
} // namespace tacit::instrumenter

// NOLINTBEGIN(readability-identifier-naming): LLVM's names
template <>
struct llvm::GraphTraits<const tacit::instrumenter::Node*> {
  using NodeRef = const tacit::instrumenter::Node*;
  using ChildIteratorType = std::vector<NodeRef>::const_iterator;
  static NodeRef getEntryNode(NodeRef node) { return node; }
  static ChildIteratorType child_begin(NodeRef node) { return node->callees.begin(); }
  static ChildIteratorType child_end(NodeRef node) { return node->callees.end(); }
};
// NOLINTEND(readability-identifier-naming)

namespace tacit::instrumenter {

using namespace llvm;

namespace {

/// By function, or by function type.
using Nodes = std::unordered_map<const void*, Node>;

const Function* callee_of(const CallBase& call) {
  return dyn_cast<Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
}

bool may_have_probe(const Function& function, const TargetLibraryInfoImpl& library) {
  if (function.isIntrinsic()) {
    return function.getIntrinsicID() == Intrinsic::var_annotation; // a mark
  }
  if (!function.isDeclaration()) {
    return function.isInterposable();
  }
  // Of the library's functions, only these call the program back: exit runs its handlers.
  LibFunc known{};
  return !library.getLibFunc(function, known) || known == LibFunc_qsort || function.doesNotReturn();
}

void add_function(const Function& function, const TargetLibraryInfoImpl& library, Nodes& nodes) {
  Node& node = nodes[&function];
  node.function = &function;
  node.may_have_probe = may_have_probe(function, library);
  if (function.hasAddressTaken()) {
    nodes[function.getFunctionType()].callees.push_back(&node);
  }
  for (const Instruction& instruction : instructions(function)) {
    if (const auto* call = dyn_cast<CallBase>(&instruction);
        call != nullptr && !call->isInlineAsm()) {
      const void* callee = callee_of(*call);
      node.callees.push_back(&nodes[callee != nullptr ? callee : call->getFunctionType()]);
    }
  }
}

/// Larger components come from calls through pointers, and from error reporting. They can hold most
/// of a file, and copying all that would double its compile time.
constexpr size_t max_component_size = 64;

bool is_in_a_short_cycle(const Node& node) {
  return any_of(node.callees, [&](const Node* callee) {
    return callee->function != nullptr && node.function != nullptr &&
           is_contained(callee->callees, &node);
  });
}

bool is_likely_inlined(const Function& function) {
  constexpr unsigned max_instructions = 400; // before any optimisation
  return !function.hasFnAttribute(Attribute::NoInline) &&
         (function.getInstructionCount() <= max_instructions ||
          (function.hasLocalLinkage() && function.hasOneUse()));
}

DenseSet<const Function*> with_inlined_callees(std::vector<const Node*> pending) {
  DenseSet<const Function*> found;
  while (!pending.empty()) {
    const Node* node = pending.back();
    pending.pop_back();
    if (node->function == nullptr || !found.insert(node->function).second) {
      continue;
    }
    copy_if(node->callees, std::back_inserter(pending), [](const Node* callee) {
      return callee->function != nullptr && is_likely_inlined(*callee->function);
    });
  }
  return found;
}

} // namespace

CallGraph::CallGraph(const Module& module) {
  const TargetLibraryInfoImpl library{Triple(module.getTargetTriple())};
  Nodes nodes;
  Node root;
  for (const Function& function : module) {
    add_function(function, library, nodes);
    root.callees.push_back(&nodes[&function]);
  }
  std::vector<const Node*> in_cycles;
  // Callees come before their callers.
  for (auto component = scc_begin<const Node*>(&root); !component.isAtEnd(); ++component) {
    const DenseSet<const Node*> members((*component).begin(), (*component).end());
    const auto is_quiet = [&](const Node* node) {
      return !node->may_have_probe && all_of(node->callees, [&](const Node* callee) {
        return members.contains(callee) || quiet_.contains(callee->function);
      });
    };
    if (all_of(*component, is_quiet)) {
      for (const Node* node : *component) {
        quiet_.insert(node->function);
      }
    } else if (component.hasCycle()) {
      copy_if(*component, std::back_inserter(in_cycles), [&](const Node* node) {
        return members.size() <= max_component_size || is_in_a_short_cycle(*node);
      });
    }
  }
  recurring_ = with_inlined_callees(std::move(in_cycles));
}

bool CallGraph::may_reach_probe(const CallBase& call) const {
  return !call.isInlineAsm() && !isa<IntrinsicInst>(call) && !quiet_.contains(callee_of(call));
}

} // namespace tacit::instrumenter
