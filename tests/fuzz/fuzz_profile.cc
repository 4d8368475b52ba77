#include "analysis/profile.h"
#include "base/byte_reader.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/mutation.h"

using namespace tacit;

std::string tacit::mutate_file(const std::string& file, std::minstd_rand& random) {
  ByteReader in(file);
  const std::string head(in.bytes(print_profile({}).find("\x28\xB5")));
  return head + mutate_frame(in.rest(), random);
}

void fuzz(std::string_view input) {
  with_file("a.profile", input, [](const std::filesystem::path& path) {
    Extent extent;
    extent.add(1);
    for (const auto& [owner, place] : read_profile(path).places) {
      for (const auto& [name, spread] : place.second) {
        (void)spread.surprise_at(extent);
      }
    }
  });
}
