// What the planner decides for one function, and the IR pass carries out.
#pragma once

#include "abi/probes.h"
#include "trace/model/schema.h"

namespace tacit::instrumenter {

/// A probe copies its roots into a frame on the stack. All else is reached from there.
struct Root {
  /// For variadic arguments, the frame has a word for each of the first few.
  enum class Source : uint8_t { variable, self, global, result, variadic, variadic_reals };
  Source source = Source::variable;
  const void* variable = nullptr; ///< the subject of its Mark
  std::string symbol;             ///< of a global
  uint32_t offset = 0;            ///< in the frame
  uint32_t bytes = 0;             ///< of its value
  bool by_address = false;        ///< the frame holds its address, not a copy
};

struct ProbePlan {
  std::vector<Root> roots; ///< parameters are copied on entry only
  std::vector<abi::Step> steps;
};

struct Plan {
  trace::FunctionSchema schema;
  std::vector<ProbePlan> probes;       ///< one for each of the schema's
  std::vector<std::string> type_files; ///< that define the types of its objects
  uint32_t frame_bytes = sizeof(abi::Position);
};

} // namespace tacit::instrumenter
