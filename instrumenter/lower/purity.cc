#include "instrumenter/lower/purity.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace tacit::instrumenter {
namespace {

using namespace llvm;

/// Before optimisation, a pointer travels through variables on the stack.
void add_write_through(const Value* pointer, Writes& writes, SmallPtrSetImpl<const Value*>& seen) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects);
  for (const Value* object : objects) {
    const auto* load = dyn_cast<LoadInst>(object);
    const auto* variable =
        load == nullptr ? nullptr : dyn_cast<AllocaInst>(load->getPointerOperand());
    if (const auto* parameter = dyn_cast<Argument>(object)) {
      if (!parameter->hasByValAttr()) {
        writes.parameters.insert(parameter->getArgNo());
      }
    } else if (variable == nullptr || !isAllocaPromotable(variable)) {
      writes.anything = writes.anything || !isa<AllocaInst, ConstantPointerNull>(object);
    } else if (seen.insert(variable).second) {
      for (const User* user : variable->users()) {
        if (const auto* store = dyn_cast<StoreInst>(user)) {
          add_write_through(store->getValueOperand(), writes, seen);
        }
      }
    }
  }
}

void add_write(const Value* pointer, Writes& writes) {
  SmallPtrSet<const Value*, 8> seen;
  if (pointer->getType()->isPointerTy()) {
    add_write_through(pointer, writes, seen);
  }
}

/// Such as string::size, which the library has compiled already.
bool is_query_of_library(const Function& function) {
  return function.getName().starts_with("_ZNKSt") && function.doesNotThrow() &&
         !function.hasStructRetAttr();
}

} // namespace

SmallPtrSet<const BasicBlock*, 16> returning_blocks(const Function& function) {
  df_iterator_default_set<const BasicBlock*, 16> blocks;
  for (const BasicBlock& block : function) {
    if (isa<ReturnInst>(block.getTerminator())) {
      llvm::for_each(inverse_depth_first_ext(&block, blocks), [](const BasicBlock* /*block*/) {});
    }
  }
  return blocks;
}

void Purity::add_call(const CallBase& call, Writes& writes) {
  const Function* callee = call.getCalledFunction();
  if (const auto* copy = dyn_cast<MemIntrinsic>(&call)) {
    add_write(copy->getRawDest(), writes);
  } else if (const auto* intrinsic = dyn_cast<IntrinsicInst>(&call)) {
    writes.anything =
        writes.anything || !(call.onlyReadsMemory() || intrinsic->isAssumeLikeIntrinsic());
  } else if (callee == nullptr) {
    writes.anything = true;
  } else if (callee->isDeclaration()) {
    if (!call.onlyReadsMemory() && !is_query_of_library(*callee)) {
      writes.callees.insert(callee);
      if (callee->hasStructRetAttr()) {
        add_write(call.getArgOperand(0), writes);
      }
    }
  } else {
    const Writes& inner = of(*callee);
    writes.is_uncertain = writes.is_uncertain || inner.is_uncertain || callee->isInterposable();
    writes.anything = writes.anything || inner.anything;
    writes.callees.insert(inner.callees.begin(), inner.callees.end());
    for (const unsigned index : inner.parameters) {
      add_write(call.getArgOperand(index), writes);
    }
  }
}

Writes Purity::find_writes(const Function& function) {
  const auto returning = returning_blocks(function);
  const bool has_hooks = hooked_.contains(&function);
  Writes writes{.anything = !returning.contains(&function.getEntryBlock())};
  for (const BasicBlock& block : function) {
    // An exception begins in code that cannot return, so it never reaches a landing pad.
    if (writes.anything || (!returning.contains(&block) && (has_hooks || block.isLandingPad()))) {
      continue;
    }
    for (const Instruction& instruction : block) {
      if (const auto* store = dyn_cast<StoreInst>(&instruction)) {
        add_write(store->getPointerOperand(), writes);
      } else if (const auto* call = dyn_cast<CallBase>(&instruction)) {
        add_call(*call, writes);
      } else if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
        writes.is_uncertain = writes.is_uncertain || !load->isSimple();
      } else if (isa<AtomicRMWInst, AtomicCmpXchgInst, VAArgInst>(instruction)) {
        writes.anything = true;
      }
    }
  }
  // Once it may write anything, the search stops early, and the rest would depend on where.
  return writes.anything ? Writes{.anything = true} : writes;
}

// A recursive call is at first taken to write nothing. Writes only grow, so going over the
// functions again comes to an end.
const Writes& Purity::of(const Function& function) {
  const auto [place, is_new] = known_.try_emplace(&function);
  if (!is_new) {
    has_met_cycle_ = has_met_cycle_ || open_.contains(&function);
    return place->second;
  }
  const bool is_outermost = unsettled_.empty();
  unsettled_.push_back(&function);
  open_.insert(&function);
  place->second = find_writes(function);
  open_.erase(&function);
  if (is_outermost) {
    for (bool has_grown = has_met_cycle_; std::exchange(has_grown, false);) {
      for (size_t i = unsettled_.size(); i-- > 0;) {
        const Writes writes = find_writes(*unsettled_[i]);
        has_grown = std::exchange(known_[unsettled_[i]], writes) != writes || has_grown;
      }
    }
    unsettled_.clear();
    has_met_cycle_ = false;
  }
  return place->second;
}

std::set<const Function*> pure_functions(const Module& module) {
  std::set<const Function*> functions;
  for (const Function& function : module) {
    if (!function.isDeclaration()) {
      functions.insert(&function);
    }
  }
  Purity purity(functions);
  std::erase_if(functions, [&](const Function* function) {
    const Writes& writes = purity.of(*function);
    return !writes.is_nothing_but_result(*function) || !writes.callees.empty() ||
           writes.is_uncertain;
  });
  return functions;
}

} // namespace tacit::instrumenter
