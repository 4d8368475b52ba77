#include "runtime/record/tests.h"

#include "runtime/record/process.h"

#include <functional>

namespace tacit::runtime {
namespace {

constinit std::atomic<const void* const*> open_test = nullptr; ///< where its return address is
constinit std::atomic<const void*> its_caller = nullptr;
constinit std::atomic<const void*> its_thread = nullptr;

/// Frameworks leave a failed test by longjmp. Its frame is then no longer above, or is overwritten.
bool is_within_test(const void* const* return_address) {
  const void* const* outer = open_test;
  return outer != nullptr && (its_thread != __builtin_thread_pointer() ||
                              (std::less()(return_address, outer) && *outer == its_caller));
}

} // namespace

void enter_test(const char* name, const void* const* return_address) {
  if (!is_within_test(return_address)) {
    its_caller = *return_address;
    its_thread = __builtin_thread_pointer();
    open_test = return_address;
    begin_run(name);
  }
}

void leave_test(const void* const* return_address) {
  if (open_test.compare_exchange_strong(return_address, nullptr)) {
    begin_run(nullptr);
  }
}

} // namespace tacit::runtime
