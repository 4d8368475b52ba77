#include "runtime/memory/limits.h"

#include "runtime/memory/system.h"

#include <sys/resource.h>

namespace tacit::runtime {
namespace {

rlim_t limit_on(long resource) {
  rlimit limit{.rlim_cur = RLIM_INFINITY};
  system_call(SYS_getrlimit, resource, &limit);
  return limit.rlim_cur;
}

} // namespace

void note_failed_allocation() {
  if (limits_met != nullptr &&
      (limit_on(RLIMIT_AS) != RLIM_INFINITY || limit_on(RLIMIT_DATA) != RLIM_INFINITY)) {
    limits_met->memory = 1;
  }
}

// The limit is also the size of a thread's stack, unless the program chooses another.
void note_stack_depth(size_t bytes) {
  constexpr size_t margin_share = 16;
  if (limits_met != nullptr && bytes + bytes / margin_share > limit_on(RLIMIT_STACK)) {
    limits_met->stack = 1;
  }
}

} // namespace tacit::runtime
