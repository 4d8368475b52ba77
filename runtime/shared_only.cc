// Object files from before abi::Module had a version look for an entry point with a number in its
// name. They load the shared runtime, find none, and stay dormant. That must not pass in silence.
#include "runtime/memory/redirection.h"
#include "runtime/versions.h"

namespace tacit::runtime {
namespace {

// Also at the end, for the libraries that were loaded later.
[[gnu::constructor, gnu::destructor]] void look_for_numbered_entry_points() {
  if (is_referred_to("__tacit_attach_v")) {
    report_other_version();
  }
}

} // namespace
} // namespace tacit::runtime
