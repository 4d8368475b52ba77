// Compiles the steps that read some of a probe's variables.
#pragma once

#include "instrumenter/enforce/check_code.h"
#include "instrumenter/lower/frame.h"

namespace tacit::instrumenter {

struct SequenceUse {
  bool has_elements = false; ///< if false, only its size is needed
  bool is_kept = false;      ///< a later point needs it
};

/// Emits the reads of a probe's variables. It loads each pointer once and reuses the value, so code
/// in a branch needs its own copy of the reader.
class CheckReader {
public:
  /// The probe's roots must already be in the frame. The builder is as for `is_violated`.
  CheckReader(llvm::IRBuilder<>& builder, const ProbeFrame& frame, const Plan& plan, uint32_t probe,
              unsigned max_elements);

  Operand read_scalar(size_t variable);
  void follow_pointers_to(size_t variable);
  /// Fills the abi::Sequence at `result`.
  void read_sequence(size_t variable, SequenceUse use, llvm::Value* result);

private:
  /// The value of register `base` before step number `before`, plus an offset. It may be null.
  llvm::Value* address(size_t before, uint8_t base, uint32_t offset);
  llvm::Value* has_tag(size_t step);
  llvm::Value* held_by(size_t step);
  /// Gives 0 where the step's base is null.
  llvm::Value* load(size_t step, unsigned bytes);
  /// `description` begins with the step.
  template <typename Description>
  std::array<llvm::Value*, 3> arguments_for(size_t step, const Description& description);
  Operand load_scalar(size_t step, const trace::Variable& variable);

  llvm::IRBuilder<>& builder_;
  const ProbeFrame& frame_;
  const std::vector<abi::Step>& steps_;
  const std::vector<trace::Variable>& variables_;
  unsigned max_elements_;
  std::vector<size_t> step_of_;             ///< each variable
  std::map<size_t, llvm::Value*> followed_; ///< by step
};

/// Emits the test that the abi::Sequence at that address has a size.
llvm::Value* has_size(llvm::IRBuilder<>& builder, llvm::Value* sequence);

} // namespace tacit::instrumenter
