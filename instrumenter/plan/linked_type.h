// A type whose objects the runtime walks, as the planner describes it: see abi::LinkedType.
#pragma once

#include "abi/objects.h"
#include "trace/model/schema.h"

namespace tacit::instrumenter {

struct LinkedType {
  struct Field {
    std::string name;
    abi::FieldLayout layout;
    const LinkedType* target = nullptr;
    trace::Variable variable; ///< without a name; set only for a number or a pointer
    bool is_key = false;      ///< see FieldUses
    bool is_counter = false;
  };

  std::string name;
  uint32_t bytes = 0;
  std::vector<Field> fields;
  /// Its one probe has a variable for each column, and then the hidden ones.
  trace::FunctionSchema schema;
  std::vector<abi::Column> columns;

  [[nodiscard]] uint32_t bit() const;
  /// This type, and all that its links lead to.
  [[nodiscard]] std::vector<const LinkedType*> reachable() const;
};

/// Chooses the type's columns. The types that it links to must already have their fields.
void plan_samples(LinkedType& type);

/// The steps of its probe, which read an abi::ObjectSample.
std::vector<abi::Step> sample_steps(const LinkedType& type);

} // namespace tacit::instrumenter
