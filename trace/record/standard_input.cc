#include "trace/record/standard_input.h"

#include "abi/wire.h"
#include "base/byte_reader.h"
#include "base/files.h"
#include "base/limits.h"
#include "base/text.h"
#include "trace/model/run.h"

#include <chrono>

#include <sys/stat.h>

namespace tacit::trace {

using namespace base;

namespace {

bool is_as_it_was(const std::string& path, const abi::StandardInput& input) {
  struct stat now{};
  return stat(path.c_str(), &now) == 0 && now.st_dev == input.device && now.st_ino == input.inode &&
         static_cast<uint64_t>(now.st_size) == input.size &&
         std::chrono::seconds(now.st_mtim.tv_sec) + std::chrono::nanoseconds(now.st_mtim.tv_nsec) ==
             std::chrono::nanoseconds(input.modified);
}

/// Empty if the file is too long, or has been removed or written again since the process began.
std::string digest_of_file(const std::string& path, const abi::StandardInput& input) {
  constexpr uint64_t max_bytes = 64 * mebibyte;
  if (input.size > max_bytes || !is_as_it_was(path, input)) {
    return "";
  }
  try {
    const std::string bytes = read_file(path);
    const size_t unread = std::min(static_cast<size_t>(input.offset), bytes.size());
    return is_as_it_was(path, input)
               ? fmt::format("{:016x}", hash_text(std::string_view(bytes).substr(unread)))
               : "";
  } catch (const Error&) {
    return "";
  }
}

} // namespace

std::string identify_input(std::string_view described, int process) {
  if (described.empty()) {
    return "";
  }
  const auto input = ByteReader(described).fixed<abi::StandardInput>();
  const std::string path(described.substr(sizeof input));
  if (std::string digest = digest_of_file(path, input); !digest.empty()) {
    return digest;
  }
  // Runs that inherit one idle pipe, as under many CI services, have the same input. Any bytes that
  // wait in it may be read by one process only.
  const uint64_t reader = input.size > 0 ? static_cast<uint64_t>(process) : 0;
  return fmt::format("{}{:016x}", unseen_input, mix_hash(hash_text(described), reader));
}

} // namespace tacit::trace
