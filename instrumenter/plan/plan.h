// What the planner decides for one function, and the IR pass carries out.
#pragma once

#include "instrumenter/plan/linked_type.h"

#include <set>

namespace tacit::instrumenter {

/// A value that a probe copies into its frame on the stack. All variables are reached from roots.
struct Root {
  /// For variadic arguments, the frame has a word for each of the first few.
  enum class Source : uint8_t { variable, self, global, result, variadic, variadic_reals };
  Source source = Source::variable;
  const void* variable = nullptr; ///< the subject of its Mark, or a global's declaration
  std::string symbol;             ///< of a global
  uint32_t offset = 0;            ///< in the frame
  uint32_t bytes = 0;             ///< of its value
  bool by_address = false;        ///< the frame holds its address instead of a copy
};

struct ProbePlan {
  std::vector<Root> roots; ///< parameters are copied on entry only
  std::vector<abi::Step> steps;
};

/// What the function does to linked objects: see abi::Work. The planner owns the types.
struct WorkPlan {
  struct Anchor {
    std::string name;
    std::string prefix;
    const LinkedType* type = nullptr;
    uint32_t offset = 0;
    uint8_t indirections = 0;
    bool is_copy = false;
    bool is_argument = false;
  };

  abi::TypeSet holds{};
  abi::TypeSet writes{};
  std::vector<Anchor> anchors;
  std::set<uint32_t> link_offsets; ///< of the links that its body names, each within its own struct

  [[nodiscard]] bool is_announced() const { return !(holds | writes).empty(); }
};

struct Plan {
  trace::FunctionSchema schema;
  std::vector<ProbePlan> probes;       ///< one for each of the schema's
  std::vector<std::string> type_files; ///< the files that define the types of its objects
  WorkPlan work;
  uint32_t frame_bytes = sizeof(abi::Position);
};

} // namespace tacit::instrumenter
