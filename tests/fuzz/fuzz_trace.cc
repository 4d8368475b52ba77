#include "base/byte_reader.h"
#include "base/byte_writer.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/mutation.h"
#include "trace/native/trace_file.h"

std::string tacit::mutate_file(const std::string& file, std::minstd_rand& random) {
  ByteReader in(file);
  ByteWriter out{std::string(in.bytes(trace_magic.size() + sizeof(uint32_t)))};
  // A larger chunk is chosen more often.
  const size_t chosen = random() % file.size();
  for (bool is_changed = false; !in.rest().empty();) {
    auto head = in.fixed<ChunkHead>();
    std::string stored(in.bytes(head.stored_bytes));
    if (!is_changed && in.rest().size() <= chosen) {
      is_changed = true;
      stored = mutate_frame(stored, random);
    }
    head.stored_bytes = static_cast<uint32_t>(stored.size());
    head.checksum = checksum_of(head, stored);
    out.fixed(head);
    out.bytes += stored;
  }
  return out.bytes;
}

void fuzz(std::string_view input) {
  tacit::use_trace("a.trace.partial", input);
}
