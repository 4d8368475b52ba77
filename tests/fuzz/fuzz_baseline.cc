#include "base/error.h"
#include "compare/verdict/baseline.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/mutation.h"

using namespace tacit;
using namespace tacit::compare;

std::string tacit::mutate_file(const std::string& file, std::minstd_rand& random) {
  return mutate_frame(file, random);
}

void fuzz(std::string_view input) {
  Baseline baseline;
  try {
    baseline = decode_baseline(input);
  } catch (const Error&) {
    return; // the base is run again, so nobody reads the message
  }
  const std::string stored = encode_baseline(baseline);
  expect(encode_baseline(decode_baseline(stored)) == stored, "a baseline is stored as it was read");
  expect(baseline.match({}).has_value() == baseline.tests.empty(),
         "a run without the base's tests is not the same");
  // A version with the same entities, all edited.
  Build changed = baseline.build;
  for (auto& [id, entity] : changed.entities.entities) {
    entity.codes = {hash_text(input)};
  }
  const Edits edits(baseline.build, changed);
  for (const auto& [id, degree] : edits.all()) {
    (void)edits.data_of(id);
    (void)edits.kept_parameters(id, id);
  }
}
