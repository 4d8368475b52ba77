// Plans what a function tells the runtime of linked objects: see abi::Work.
#pragma once

#include "instrumenter/plan/linked_types.h"
#include "instrumenter/plan/outline.h"
#include "instrumenter/plan/plan.h"

namespace tacit::instrumenter {

/// A variable of the function that may lead to objects.
struct WorkRoot {
  Root root;
  std::string name;
  clang::QualType type;
};

/// Fills in `plan.work`, and marks the variables that a walk also records. The plan must already
/// have its probes.
void plan_work(const Outline& outline, std::span<const WorkRoot> roots, const Settings& settings,
               LinkedTypes& types, Plan& plan);

} // namespace tacit::instrumenter
