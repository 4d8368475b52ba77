// The input is read as a tacit.conf, as a file of premises, and then as a compiler's response file.
#include "base/error.h"
#include "inference/evidence/focus.h"
#include "instrumenter/driver/compiler_command.h"
#include "instrumenter/driver/settings.h"
#include "tests/fuzz/harness.h"

using namespace tacit;
using namespace tacit::instrumenter;

void fuzz(std::string_view input) {
  with_file("tacit.conf", input, [](const std::filesystem::path& path) {
    Settings settings;
    for (const std::string& setting : read_config(path)) {
      settings.apply(setting);
    }
    (void)settings.selects_file("/project/src/ring.c");
    (void)settings.selects_function("net::Ring<int>::put");
  });
  with_file("a.spinfo", input,
            [](const std::filesystem::path& path) { inference::Focus().read_premises(path); });
  // A word of the input could name any file on the machine.
  if (input.find_first_of("@/") != std::string_view::npos) {
    return;
  }
  with_file("flags", input, [](const std::filesystem::path& path) {
    try {
      parse_compiler_command({"@" + path.string()}, path.parent_path() / "absent");
    } catch (const Error& error) {
      throw Error("{}: {}", path.string(), error.what()); // it names the flag
    }
  });
}
