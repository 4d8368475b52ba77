// Runs a libFuzzer target on given inputs.
#pragma once

namespace tacit::runtime {

/// Whether the program is LLVMFuzzerTestOneInput, with libFuzzer's main or with none.
bool is_target();
/// Whether libFuzzer is linked in, and the arguments have a flag or a corpus folder for it.
bool is_for_libfuzzer(int argc, char** argv);

void initialize_target(int& argc, char**& argv);
/// These return an exit status.
int feed_standard_input();
/// Initializes it, and feeds it the files that the arguments name, or else standard input.
int run_target(int argc, char** argv);

} // namespace tacit::runtime
