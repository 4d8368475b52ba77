#include "instrumenter/lower/take_marks.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace tacit::instrumenter {

using namespace llvm;

namespace {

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

} // namespace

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

Instruction* placeholder(Instruction* before, Marked& marked) {
  IRBuilder<> builder(before);
  return marked.placeholders.emplace_back(builder.Insert(new FreezeInst(builder.getFalse())));
}

void erase_placeholders(const Marked& marked) {
  for (Instruction* each : marked.placeholders) {
    each->eraseFromParent();
  }
}

void erase_unused_annotation_text(Module& module) {
  for (GlobalVariable& global : make_early_inc_range(module.globals())) {
    if (global.getSection() == "llvm.metadata" && global.hasPrivateLinkage() &&
        global.use_empty()) {
      global.eraseFromParent();
    }
  }
}

} // namespace tacit::instrumenter
