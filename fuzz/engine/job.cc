#include "fuzz/engine/job.h"

#include "base/byte_reader.h"
#include "base/byte_writer.h"
#include "base/error.h"
#include "base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <unistd.h>

namespace tacit::fuzz {

using namespace base;

namespace {

void put(ByteWriter& out, const std::vector<std::string>& words) {
  out.varint(words.size());
  std::ranges::for_each(words, [&](const std::string& word) { out.sized(word); });
}

std::vector<std::string> take_words(ByteReader& in) {
  std::vector<std::string> words(in.varint());
  std::ranges::generate(words, [&] { return in.sized(); });
  return words;
}

void put(ByteWriter& out, const Program& program) {
  out.sized(program.program);
  put(out, program.command);
  put(out, program.environment);
  out.fixed(program.time);
  out.fixed(program.memory);
  put(out, program.private_folders);
  out.fixed(program.is_unconfined);
}

Program take_program(ByteReader& in) {
  return {.program = std::string(in.sized()),
          .command = take_words(in),
          .environment = take_words(in),
          .time = in.fixed<std::chrono::milliseconds>(),
          .memory = in.fixed<uint64_t>(),
          .private_folders = take_words(in),
          .is_unconfined = in.fixed<bool>()};
}

} // namespace

// These files are many and need not outlast a crash, so they are not synced as replace_file would.
std::filesystem::path save_input(const std::filesystem::path& folder, std::string_view input,
                                 const std::string& extension) {
  const std::string name = fmt::format("{:016x}{}", hash_text(input), extension);
  const std::filesystem::path partial = folder.parent_path() / fmt::format("{}-{}", gettid(), name);
  if (!(std::ofstream(partial, std::ios::binary) << input << std::flush)) {
    throw Error("{}: cannot write: {}", partial.string(), system_error());
  }
  std::filesystem::rename(partial, folder / name);
  return folder / name;
}

std::string Job::encode() const {
  ByteWriter out;
  out.sized(folders.root.string());
  out.sized(input_name);
  put(out, program);
  put(out, old);
  out.fixed(seed);
  out.fixed(steering);
  out.fixed(edits);
  out.fixed(makes_long_inputs);
  out.fixed(channels);
  out.fixed(reports_divergences);
  out.fixed(max_length);
  put(out, words);
  return out.bytes;
}

Job Job::decode(std::string_view bytes) {
  ByteReader in(bytes);
  return {.folders = {in.sized()},
          .input_name = std::string(in.sized()),
          .program = take_program(in),
          .old = take_program(in),
          .seed = in.fixed<uint32_t>(),
          .steering = in.fixed<Steering>(),
          .edits = in.fixed<uint64_t>(),
          .makes_long_inputs = in.fixed<bool>(),
          .channels = in.fixed<Channels>(),
          .reports_divergences = in.fixed<bool>(),
          .max_length = in.fixed<uint64_t>(),
          .words = take_words(in)};
}

} // namespace tacit::fuzz
