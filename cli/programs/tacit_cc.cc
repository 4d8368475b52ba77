// tacit-cc and tacit-c++: Clang, with the plugin and the runtime added.
#include "abi/checkout.h"
#include "base/error.h"
#include "base/files.h"
#include "base/spawn.h"
#include "cli/help/compiler_help.h"
#include "cli/installation.h"
#include "instrumenter/driver/compiler_command.h"
#include "instrumenter/driver/launcher.h"

#include <algorithm>

#include <sys/mman.h>
#include <unistd.h>

namespace tacit::cli {

using namespace instrumenter;

namespace {

using Words = std::vector<std::string>;

void print_help() {
  fmt::print("{}: {}\n\n{}\n\n", program_invocation_short_name, compiler_summary,
             compiler_description);
  for (const auto& [name, value, meaning] : compiler_flags()) {
    fmt::print("  {:36} {}\n", fmt::format("{}{}={}", flag_prefix, name, value), meaning);
  }
  fmt::print("\nExamples:\n");
  for (const char* example : compiler_examples) {
    fmt::print("  {}\n", example);
  }
  fmt::print("\nClang's own help follows.\n\n");
  (void)std::fflush(stdout);
}

/// tacit's line comes last, since build systems tell a compiler by the first.
int print_version(const Words& words) {
  const pid_t clang = base::spawn(words);
  if (clang < 0) {
    throw base::Error("cannot run {}: {}", words[0], base::system_error());
  }
  const int status = base::reap(clang);
  fmt::print("Instrumenter: tacit {}\n", TACIT_VERSION);
  return status == 0 ? 0 : 2;
}

Words clang_command(const std::filesystem::path& clang) {
  return TACIT_IS_CXX != 0 ? Words{clang, "--driver-mode=g++"} : Words{clang};
}

int compile(Words arguments) {
  arguments = without_other_compiler(arguments);
  if (arguments == Words{"--help"}) {
    print_help();
  }
  const Toolchain toolchain = find_toolchain();
  Words words = clang_command(toolchain.clang);
  const CompilerCommand command =
      parse_compiler_command(arguments, std::filesystem::current_path());
  if (const std::string why = why_unrecordable(command.request, library_folder()); !why.empty()) {
    fmt::print(stderr, "{}: warning: this program cannot be recorded: {}\n",
               program_invocation_short_name, why);
  }
  // A file in memory, which Clang inherits.
  if (const std::string record = link_record(command, TACIT_IS_CXX != 0 ? "tacit-c++" : "tacit-cc");
      !record.empty()) {
    static const base::Descriptor file(memfd_create("tacit-link", 0));
    base::write_bytes(file, "the record of the link", record);
    words.insert(words.end(), {"-Qunused-arguments", "-x", "assembler",
                               fmt::format("/proc/self/fd/{}", file.get()), "-x", "none"});
  }
  std::ranges::copy(instrumenting_arguments(command, toolchain.plugin), std::back_inserter(words));
  if (arguments == Words{"--version"}) {
    return print_version(words);
  }
  if (const char* objects = std::getenv(abi::objects_variable);
      objects != nullptr && command.request.source && command.request.link == Link::nothing) {
    setenv("CCACHE_DIR", objects, /*replace=*/1);
    // Both versions have their files at one path, perhaps with one inode, size and time.
    setenv("CCACHE_NOINODECACHE", "1", /*replace=*/1);
    words.insert(words.begin(), "ccache");
  }
  become(words);
}

} // namespace
} // namespace tacit::cli

int main(int argc, char** argv) {
  try {
    return tacit::cli::compile({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}: error: {}\n", program_invocation_short_name, error.what());
    return 2;
  }
}
