// The part of a function's stack that its probes or checks start from: copies of its parameters,
// globals and result, and the number of the return site that it is leaving by.
#pragma once

#include "instrumenter/plan/outline.h"
#include "instrumenter/plan/plan.h"

#include <map>

#include <llvm/IR/IRBuilder.h>

namespace tacit::instrumenter {

/// What the marks in one function say.
struct Marked {
  const Outline* outline = nullptr;
  std::map<const void*, llvm::Value*> addresses;
  /// For each mark of a site: the statement that it marked, and the placeholder that it left.
  std::vector<std::pair<const void*, llvm::Instruction*>> sites;
  llvm::Instruction* entry = nullptr; ///< just after the parameters have been stored
  std::vector<llvm::Instruction*> placeholders;
};

class ProbeFrame {
public:
  ProbeFrame(llvm::Function& function, const Marked& marked, const Plan& plan);

  llvm::Value* at(llvm::IRBuilder<>& builder, size_t offset) const;

  /// A variable on the function's stack.
  llvm::AllocaInst* add_variable(llvm::Type* type) const;

  /// Makes each return store its number. Returns the loop heads and TACIT_RECORDs, each with the
  /// index of its probe.
  std::vector<std::pair<uint32_t, llvm::Instruction*>> mark_sites() const;
  llvm::Value* load_site(llvm::IRBuilder<>& builder) const;

  /// Copies the roots of a probe that is just before `place`. If that is a `ret`, it supplies the
  /// result.
  void copy_roots(llvm::IRBuilder<>& builder, uint32_t probe, const llvm::Instruction* place);

  /// The instruction after each call of setjmp.
  [[nodiscard]] std::vector<llvm::Instruction*> resumptions() const;

private:
  [[nodiscard]] uint64_t bytes_in(llvm::Type* type) const;
  /// The address of the root's value, or null if this module does not have it.
  llvm::Value* address_of(llvm::IRBuilder<>& builder, const Root& root);
  void copy_variadic(llvm::IRBuilder<>& builder, const Root& root) const;
  void copy_result(llvm::IRBuilder<>& builder, const Root& root, llvm::Value* result,
                   llvm::Value* slot);

  llvm::Function& function_;
  llvm::Module& module_;
  const Marked& marked_;
  const Plan& plan_;
  llvm::AllocaInst* frame_;
  llvm::AllocaInst* site_;
};

} // namespace tacit::instrumenter
