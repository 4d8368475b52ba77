#include "runtime/versions.h"

#include "abi/wire.h"
#include "runtime/memory/system.h"

#include <cstdlib>
#include <string_view>

#include <fcntl.h>

namespace tacit::runtime {

// A runtime of another version opens the session and does not join it, which tacit watches for.
void report_other_version() {
  if (const char* name = secure_getenv(abi::session_variable)) {
    system_call(SYS_close, system_call(SYS_openat, long{AT_FDCWD}, name, long{O_RDWR | O_CLOEXEC}));
  }
}

void refuse_checks() {
  constexpr std::string_view message = "tacit: this program has checks that another version of "
                                       "tacit-cc compiled; rebuild it and its libraries\n";
  constexpr int status_error = 2;
  system_call(SYS_write, long{STDERR_FILENO}, message.data(), message.size());
  _exit(status_error);
}

} // namespace tacit::runtime

// Checks from before abi::Module had a version call this. The loader's own error names no remedy.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] void __tacit_enforce_v1() {
  tacit::runtime::refuse_checks();
}
