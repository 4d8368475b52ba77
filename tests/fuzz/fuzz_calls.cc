// The input is read as a log of calls, and as an object file's description of the interface.
#include "api/model/recording.h"
#include "base/error.h"
#include "tests/fuzz/harness.h"

void fuzz(std::string_view input) {
  size_t bytes = 0;
  for (const tacit::api::LoggedCall& call : tacit::api::parse_call_log(input)) {
    for (const tacit::api::LoggedValue& value : call.values) {
      bytes += value.bytes.size();
    }
  }
  tacit::expect(bytes <= input.size(), "a log holds no more than was written");
  std::string encoded;
  try {
    encoded = encode_unit(tacit::trace::decode_unit(input));
  } catch (const tacit::base::Error&) {
    return;
  }
  tacit::expect(encode_unit(tacit::trace::decode_unit(encoded)) == encoded,
                "a unit reads as it was written");
}
