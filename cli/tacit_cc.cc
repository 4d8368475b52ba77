// tacit-cc and tacit-c++: Clang, with the plugin and the runtime added.
#include "cli/installation.h"
#include "instrumenter/compiler_command.h"
#include "trace/error.h"
#include "trace/files.h"

#include <algorithm>
#include <cstdio>

#include <unistd.h>

int main(int argc, char** argv) {
  try {
    const tacit::CompilerCommand command =
        tacit::parse_compiler_command({argv + 1, argv + argc}, std::filesystem::current_path());
    std::vector<std::string> words = tacit::instrumenting_arguments(command, tacit::library_folder());
    words.insert(words.begin(), TACIT_COMPILER);
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    execv(pointers[0], pointers.data());
    throw tacit::Error("cannot run {}: {}", words[0], tacit::system_error());
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}: error: {}\n", program_invocation_short_name, error.what());
    return 2;
  }
}
