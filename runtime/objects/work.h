// Tracks which linked types a thread's open calls are working on, and so may have left
// inconsistent. When the outermost such call returns, it walks the objects of those types.
#pragma once

#include "runtime/objects/measures.h"
#include "runtime/objects/open_work.h"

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

/// The receiver of the samples.
struct Visitor {
  uint32_t run; ///< each run gets its own budget for walks
  void* context;
  bool (*wants)(void* context, const abi::LinkedType& type);
  /// The answer for a type must never change.
  bool (*reads)(void* context, const abi::LinkedType& type, uint32_t column);
  /// `seen` is the visitor's to use. It is emptied for each run.
  void (*visit)(void* context, const Visit& visit, Set& seen);
};

/// Call once, before any work.
void start_objects();

/// Returns whether this is the outermost call on some of its types. `stack` is the call's stack
/// address.
TACIT_PROBE bool begin_work(const abi::Work& work, const void* frame, uintptr_t stack);
/// Call it when longjmp returns to that call, to end the work of the calls within it.
void resume_work(const void* frame, uintptr_t stack);
/// Without a visitor, nothing is walked.
void end_work(const abi::Work& work, const void* frame, const Visitor* visitor);
TACIT_PROBE void touch(const void* object);

} // namespace tacit::runtime
