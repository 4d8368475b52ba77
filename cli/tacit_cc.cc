// tacit-cc and tacit-c++: Clang, with the plugin and the runtime added.
#include "cli/installation.h"
#include "instrumenter/compiler_command.h"

int main(int argc, char** argv) {
  try {
    const tacit::CompilerCommand command =
        tacit::parse_compiler_command({argv + 1, argv + argc}, std::filesystem::current_path());
    std::vector<std::string> words =
        tacit::instrumenting_arguments(command, tacit::library_folder());
    words.insert(words.begin(), TACIT_COMPILER);
    tacit::become(words);
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}: error: {}\n", program_invocation_short_name, error.what());
    return 2;
  }
}
