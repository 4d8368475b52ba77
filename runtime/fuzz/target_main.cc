// The linker takes this only if nothing else has a main. The program must then be a libFuzzer
// target.
#include "runtime/fuzz/target.h"

#include <cstddef>
#include <cstdint>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): others chose these names
extern "C" int LLVMFuzzerTestOneInput(const uint8_t*, size_t);
extern "C" int (*const __tacit_target_without_main)(const uint8_t*,
                                                    size_t) = LLVMFuzzerTestOneInput;
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

int main(int argc, char** argv) {
  return tacit::runtime::run_target(argc, argv);
}
