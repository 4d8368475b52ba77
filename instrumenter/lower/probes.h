// Makes a function record its samples.
#pragma once

#include "instrumenter/lower/call_graph.h"
#include "instrumenter/lower/work_hooks.h"

namespace tacit::instrumenter {

struct ProbeOptions {
  unsigned max_elements;
  bool may_throw;
  bool keeps_tail_calls;
  bool is_pure; ///< see abi::Function
};

void insert_probes(llvm::Function& function, const Marked& marked, const Plan& plan,
                   const CallGraph& graph, LinkedTypeTable& linked_types, ProbeOptions options);

LinkedTypeTable::SampleSink record_objects(llvm::Module& module, const LinkedType& type);

} // namespace tacit::instrumenter
