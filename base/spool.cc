#include "base/spool.h"

#include "base/error.h"

#include <fcntl.h>
#include <unistd.h>

namespace tacit::base {

namespace fs = std::filesystem;

void Spool::append(std::string_view bytes) {
  latest_ += bytes;
  if (latest_.size() < mebibyte) {
    return;
  }
  const fs::path folder = fs::temp_directory_path();
  if (file_.get() < 0) {
    std::string name = folder / "tacit-XXXXXX";
    file_ = Descriptor(mkostemp(name.data(), O_CLOEXEC | O_APPEND));
    if (file_.get() < 0 || unlink(name.c_str()) != 0) {
      throw Error("{}: cannot write: {}", folder.string(), system_error());
    }
  }
  write_bytes(file_, folder, latest_);
  stored_ += latest_.size();
  latest_.clear();
}

std::string Spool::read(size_t offset, size_t bytes) const {
  std::string result(std::min(bytes, stored_ - std::min(offset, stored_)), '\0');
  if (!result.empty() && pread(file_.get(), result.data(), result.size(),
                               static_cast<off_t>(offset)) != std::ssize(result)) {
    throw Error("{}: cannot read: {}", fs::temp_directory_path().string(), system_error());
  }
  return result.append(latest_, offset - std::min(offset, stored_), bytes - result.size());
}

void Spool::copy_to(const Write& write) const {
  for (size_t offset = 0; offset < size(); offset += mebibyte) {
    write(read(offset, mebibyte));
  }
}

} // namespace tacit::base
