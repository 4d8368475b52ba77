#include "tests/fuzz/mutation.h"

#include "base/byte_reader.h"
#include "base/byte_writer.h"
#include "base/compression.h"

#include <algorithm>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t max_size);

namespace tacit {

using namespace base;

namespace {

struct Sized {
  size_t begin; ///< of its size
  std::string_view frame;
};

/// A frame's size is taken to have two bytes, as that of nearly every schema does.
std::vector<Sized> frames_in(std::string_view bytes) {
  constexpr std::string_view frame_magic = "\x28\xB5\x2F\xFD";
  std::vector<Sized> frames;
  for (size_t at = 1; (at = bytes.find(frame_magic, at + 1)) != std::string_view::npos;) {
    if (static_cast<signed char>(bytes[at - 2]) < 0 &&
        static_cast<signed char>(bytes[at - 1]) > 0) {
      frames.push_back({at - 2, ByteReader(bytes.substr(at - 2)).sized()});
    }
  }
  return frames;
}

} // namespace

std::string mutate_bytes(std::string bytes, std::minstd_rand& random) {
  const std::vector<Sized> frames = frames_in(bytes);
  if (!frames.empty() && random() % 2 == 0) {
    const auto& [begin, frame] = frames[random() % frames.size()];
    ByteWriter out;
    out.sized(mutate_frame(frame, random));
    return bytes.replace(begin, frame.size() + 2, out.bytes);
  }
  // Half of the changes keep the size, since a text's size is often stored before it.
  constexpr size_t most_growth = 64;
  const std::string before = bytes;
  const bool keeps_size = !bytes.empty() && random() % 2 == 0;
  do {
    bytes = before + std::string(keeps_size ? 0 : most_growth, '\0');
    bytes.resize(LLVMFuzzerMutate(bytes.data(), before.size(), bytes.size()));
  } while (keeps_size && bytes.size() != before.size());
  return bytes;
}

std::string mutate_frame(std::string_view frame, std::minstd_rand& random) {
  return compress(mutate_bytes(decompress(frame, mebibyte), random));
}

} // namespace tacit

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t max_size, unsigned seed) {
  constexpr unsigned blind_one_in = 16;
  std::minstd_rand random(seed);
  try {
    const std::string file =
        random() % blind_one_in == 0 ? "" : tacit::mutate_file({data, size}, random);
    if (!file.empty() && file.size() <= max_size) {
      return static_cast<size_t>(std::ranges::copy(file, data).out - data);
    }
  } catch (const tacit::base::Error&) { // NOLINT(bugprone-empty-catch): it is too broken to unpack
  }
  return LLVMFuzzerMutate(data, size, max_size);
}
