#include "base/files.h"

#include "base/error.h"
#include "base/text.h"

#include <cerrno>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <iconv.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace tacit::base {

namespace fs = std::filesystem;

namespace {

std::string to_utf8(const fs::path& path, std::string& bytes, const char* encoding) {
  const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-8", encoding),
                                                          iconv_close);
  std::string text(2 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  size_t from_left = bytes.size();
  size_t to_left = text.size();
  if (iconv(converter.get(), &from, &from_left, &to, &to_left) == SIZE_MAX) {
    throw Error("{}: byte {}: the text is not valid {}", path.string(), from - bytes.data(),
                encoding);
  }
  text.resize(text.size() - to_left);
  return text;
}

} // namespace

Descriptor::Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) {
    close(number_);
  }
}

std::string system_error() {
  return std::generic_category().message(errno);
}

Descriptor open_for_reading(const fs::path& path) {
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.get() < 0) {
    throw Error("{}: cannot open: {}", path.string(), system_error());
  }
  return file;
}

size_t read_bytes(const Descriptor& file, const fs::path& path, char* to, size_t bytes) {
  size_t done = 0;
  while (done < bytes) {
    const ssize_t count = read(file.get(), to + done, bytes - done);
    if (count == 0) {
      break;
    }
    if (count < 0 && errno != EINTR) {
      throw Error("{}: cannot read: {}", path.string(), system_error());
    }
    done += count > 0 ? static_cast<size_t>(count) : 0;
  }
  return done;
}

void write_bytes(const Descriptor& file, const fs::path& path, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(file.get(), bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) {
      throw Error("{}: cannot write: {}", path.string(), system_error());
    }
    bytes.remove_prefix(count > 0 ? static_cast<size_t>(count) : 0);
  }
}

std::string read_file(const fs::path& path, const Limit& limit) {
  const Descriptor file = open_for_reading(path);
  struct stat status{};
  fstat(file.get(), &status);
  limit.require(static_cast<size_t>(status.st_size), path.string());
  // A pipe has no size. Its pieces are joined at the end, since a string that grows needs thrice
  // its size.
  constexpr size_t piece_bytes = size_t{1} << 16U;
  std::vector<std::string> pieces;
  size_t total = 0;
  for (size_t wanted = static_cast<size_t>(status.st_size) + 1;; wanted = piece_bytes) {
    std::string& piece = pieces.emplace_back(wanted, '\0');
    piece.resize(read_bytes(file, path, piece.data(), wanted));
    total += piece.size();
    limit.require(total, path.string());
    if (piece.size() < wanted) {
      return pieces.size() == 1 ? std::move(piece) : join(pieces, "");
    }
  }
}

std::string read_text_file(const fs::path& path, const Limit& limit) {
  std::string text = read_file(path, limit);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    text = to_utf8(path, text, "UTF-16");
  }
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  size_t size = 0;
  for (size_t i = text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0; i < text.size();
       ++i) {
    if (text[i] != '\r' || text[i + 1] != '\n') {
      text[size++] = text[i] == '\r' ? '\n' : text[i];
    }
  }
  text.resize(size);
  return text;
}

void replace_file(const fs::path& path, std::string_view contents, Access access) {
  replace_file(path, [&](const Write& write) { write(contents); }, access);
}

void replace_file(const fs::path& path, const std::function<void(const Write&)>& fill,
                  Access access) {
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  const bool in_place = exists && !S_ISREG(old.st_mode); // such as /dev/stdout
  const fs::path target = exists && !in_place ? fs::canonical(path) : path;
  const fs::path temporary =
      in_place ? path : fs::path(fmt::format("{}.{}.tmp", target.string(), getpid()));
  const Descriptor file(open(temporary.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC,
                             access == Access::owner ? 0600 : 0666));
  if (file.get() < 0) {
    throw Error("{}: cannot write: {}", path.string(), system_error());
  }
  const Write write = [&](std::string_view bytes) { write_bytes(file, path, bytes); };
  if (in_place) {
    fill(write);
    return;
  }
  try {
    fill(write);
    if ((exists &&
         fchmod(file.get(), access == Access::owner ? old.st_mode & S_IRWXU : old.st_mode) != 0) ||
        fsync(file.get()) != 0 || rename(temporary.c_str(), target.c_str()) != 0) {
      throw Error("{}: cannot write: {}", path.string(), system_error());
    }
  } catch (...) {
    unlink(temporary.c_str());
    throw;
  }
}

// The folder is locked, because the file is replaced and may not be there yet. Where locks do not
// work, as on some network mounts, the change is made without one.
Descriptor lock_for_change(const fs::path& path) {
  std::error_code ignored;
  const fs::path folder = fs::weakly_canonical(fs::absolute(path), ignored).parent_path();
  Descriptor lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  while (flock(lock.get(), LOCK_EX) != 0 && errno == EINTR) {
  }
  return lock;
}

void require_writable(const fs::path& path) {
  std::error_code ignored;
  const bool in_place = fs::exists(path, ignored) && !fs::is_regular_file(path, ignored);
  const fs::path written =
      in_place ? path : fs::weakly_canonical(fs::absolute(path), ignored).parent_path();
  if (access(written.c_str(), W_OK) != 0) {
    throw Error("{}: cannot write: {}", path.string(), system_error());
  }
}

void require_replaceable(const std::string& path, std::string_view beginning,
                         std::string_view what) {
  if (std::error_code ignored; fs::is_regular_file(path, ignored)) {
    std::string head(beginning.size(), '\0');
    head.resize(read_bytes(open_for_reading(path), path, head.data(), head.size()));
    if (!beginning.starts_with(head)) {
      throw Error("{}: this is not {}, so it was left as it is; remove it, or name another file",
                  path, what);
    }
  }
}

fs::path checkout_root() {
  std::error_code ignored;
  fs::path here = fs::current_path(ignored);
  for (fs::path folder = here; folder.has_relative_path(); folder = folder.parent_path()) {
    if (fs::exists(folder / ".git", ignored)) {
      return folder;
    }
  }
  return here;
}

std::string display_path(const fs::path& path) {
  std::error_code ignored;
  const fs::path relative = path.lexically_relative(fs::current_path(ignored));
  return relative.empty() || *relative.begin() == ".." ? path.string() : relative.string();
}

} // namespace tacit::base
