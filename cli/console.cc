#include "cli/console.h"

#include "trace/files.h"

#include <fmt/core.h>
#include <unistd.h>

namespace tacit {

void write_output(std::string_view text) {
  write_bytes(Descriptor(dup(STDOUT_FILENO)), "standard output", text);
}

void note(const std::string& text) {
  (void)std::fputs(fmt::format("tacit: {}\n", text).c_str(), stderr);
}

} // namespace tacit
