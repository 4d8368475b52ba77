#include "api/model/outcome.h"

#include "base/byte_reader.h"

namespace tacit::api {

int64_t Note::number() const {
  return base::ByteReader(bytes).fixed<int64_t>();
}

std::vector<Note> notes_of(const CallOutcome& call) {
  std::vector<Note> notes;
  for (base::ByteReader in(call.notes); !in.rest().empty();) {
    const auto kind = in.fixed<abi::Note>();
    notes.push_back({kind, in.bytes(in.fixed<uint32_t>())});
  }
  return notes;
}

} // namespace tacit::api
