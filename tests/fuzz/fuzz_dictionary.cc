#include "fuzz/dictionary.h"
#include "tests/fuzz/harness.h"

#include <algorithm>

void fuzz(std::string_view input) {
  tacit::with_file("words.dict", input, [](const std::filesystem::path& path) {
    tacit::expect(std::ranges::count(tacit::fuzz::read_dictionary(path), "") == 0,
                  "libFuzzer is given no empty word");
  });
}
