// Knows which linked types a thread's calls are at work on, and walks the objects of a type when
// the outermost such call returns.
#pragma once

#include "runtime/objects/measures.h"

namespace tacit::runtime {

/// One object that a walk reached.
struct Visit {
  const abi::Work* work;
  const Graph* graph;
  Measures* measures;
  Graph::Number object;
  abi::Blame blame;

  [[nodiscard]] const abi::LinkedType& type() const { return *(*graph)[object].type; }
  [[nodiscard]] uint64_t value(size_t column) const {
    return measures->value(object, type().columns[column]);
  }
};

/// Whoever takes the samples.
struct Visitor {
  uint32_t run; ///< each gets an allowance for walks
  void* context;
  bool (*wants)(void* context, const abi::LinkedType& type);
  /// The answer for a type must never change.
  bool (*reads)(void* context, const abi::LinkedType& type, uint32_t column);
  /// `seen` is the visitor's to use. It is emptied for each run.
  void (*visit)(void* context, const Visit& visit, Set& seen);
};

/// Call once, before any work.
void start_objects();

/// Returns whether no outer call is at work on some of its types. `stack` is how deep the call is.
bool begin_work(const abi::Work& work, const void* frame, uintptr_t stack);
/// Control is in that call again, after longjmp, so the work of those within it is over.
void resume_work(const void* frame, uintptr_t stack);
/// Whether `begin_work` said so of the call with that frame.
bool is_outermost(const void* frame);
/// Without a visitor, nothing is walked.
void end_work(const abi::Work& work, const void* frame, const Visitor* visitor);
TACIT_PROBE void touch(const void* object);

} // namespace tacit::runtime
