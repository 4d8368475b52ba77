#include "tests/fuzz/harness.h"

void fuzz(std::string_view input) {
  tacit::use_trace("a.csv", input);
}
