#include "fuzz/engine/job.h"

#include "base/byte_reader.h"
#include "base/byte_writer.h"
#include "base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <unistd.h>

namespace tacit::fuzz {

using namespace base;

namespace {

void put(ByteWriter& out, const Program& program) {
  out.sized(program.program);
  out.sized(program.folder);
  for (const std::vector<std::string>* words : {&program.command, &program.environment}) {
    out.varint(words->size());
    std::ranges::for_each(*words, [&](const std::string& word) { out.sized(word); });
  }
  out.fixed(program.time);
  out.fixed(program.memory);
  out.fixed(program.is_unconfined);
}

Program take_program(ByteReader& in) {
  Program program{.program = std::string(in.sized()), .folder = std::string(in.sized())};
  for (std::vector<std::string>* words : {&program.command, &program.environment}) {
    words->resize(in.varint());
    std::ranges::generate(*words, [&] { return in.sized(); });
  }
  program.time = in.fixed<std::chrono::milliseconds>();
  program.memory = in.fixed<uint64_t>();
  program.is_unconfined = in.fixed<bool>();
  return program;
}

} // namespace

Launch with_input_file(Program program, const std::string& path) {
  for (std::string& word : program.command) {
    if (const size_t at = word.find("@@"); at != std::string::npos) {
      word.replace(at, 2, path);
    }
  }
  return program;
}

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
  return out.bytes;
}

Job Job::decode(std::string_view bytes) {
  ByteReader in(bytes);
  return {{in.sized()},         std::string(in.sized()), take_program(in),     take_program(in),
          in.fixed<uint32_t>(), in.fixed<Steering>(),    in.fixed<uint64_t>(), in.fixed<bool>()};
}

} // namespace tacit::fuzz
