// Hands each object that a walk reaches to its type's compiled-in checks.
#include "runtime/enforce/checks.h"
#include "runtime/objects/work.h"

namespace tacit::runtime {
namespace {

bool is_checked(void* /*context*/, const abi::LinkedType& type) {
  return type.check != nullptr;
}

/// A checked type has only the columns that its lines name.
bool reads_any(void* /*context*/, const abi::LinkedType& /*type*/, uint32_t /*column*/) {
  return true;
}

void check_object(void* /*context*/, const Visit& visit, Set& /*seen*/) {
  const abi::LinkedType& type = visit.type();
  abi::ObjectSample sample;
  for (uint32_t column = 0; column < type.column_count; ++column) {
    sample.values[column] = visit.value(column);
  }
  if (type.check != nullptr) {
    type.check(&sample, &visit);
  }
}

} // namespace

TACIT_PROBE void check_work(const abi::Work* work, const void* frame, abi::Call call) {
  static constexpr Visitor checker{.wants = is_checked, .reads = reads_any, .visit = check_object};
  end_work(*work, frame, call == 0 ? nullptr : &checker);
}

} // namespace tacit::runtime
