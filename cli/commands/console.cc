#include "cli/commands/console.h"

#include "base/files.h"

#include <fmt/core.h>
#include <unistd.h>

namespace tacit::cli {

using namespace base;

void write_output(std::string_view text) {
  write_bytes(Descriptor(dup(STDOUT_FILENO)), "standard output", text);
}

void note(const std::string& text) {
  (void)std::fputs(fmt::format("tacit: {}\n", text).c_str(), stderr);
}

} // namespace tacit::cli
