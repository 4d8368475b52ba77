#include "base/byte_reader.h"
#include "base/byte_writer.h"
#include "base/text.h"
#include "inference/evidence/summary_file.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/mutation.h"
#include "trace/sources.h"

using namespace tacit;

std::string tacit::mutate_file(const std::string& file, std::minstd_rand& random) {
  ByteReader in(file);
  ByteWriter out{std::string(in.bytes(summary_magic.size() + sizeof(uint32_t)))};
  std::vector<std::string> frames;
  do {
    in.fixed<uint64_t>();
    frames.emplace_back(in.sized());
  } while (!in.rest().empty());
  std::string& chosen = frames[random() % frames.size()];
  chosen = mutate_frame(chosen, random);
  for (const std::string& frame : frames) {
    out.fixed(hash_text(frame));
    out.sized(frame);
  }
  return out.bytes;
}

void fuzz(std::string_view input) {
  with_file("a.summary", input, [&](const std::filesystem::path& path) {
    Evidence evidence;
    read_summary(path, evidence);
    if (goes_deep(input) && !evidence.runs().empty()) {
      print_summary(evidence);
      infer_and_reread(evidence);
    }
  });
}
