#include "base/line_reader.h"

#include "base/error.h"
#include "base/files.h"
#include "base/limits.h"

#include <zlib.h>

#include <cstring>

namespace tacit::base {
namespace {

constexpr Limit line_limit{16 * mebibyte, "bytes in a line"};
/// Even a trace that repeats one sample packs less than 400 to 1. Gzip's best is 1,032 to 1.
constexpr size_t max_gzip_ratio = 600;

constexpr size_t piece_bytes = size_t{1} << 17U;
constexpr size_t unjudged_bytes = 32 * mebibyte;

} // namespace

LineReader::LineReader(std::filesystem::path path)
    : path_(std::move(path)), file_(gzopen(path_.c_str(), "rbe"), gzclose) {
  if (file_ == nullptr) {
    throw Error("{}: cannot open: {}", path_.string(), system_error());
  }
}

void LineReader::hold(size_t count, size_t bytes_each) {
  try {
    expansion_.hold(count, bytes_each);
  } catch (const Error& error) {
    throw Error("{}: {}; if it is a trace, unpack it first", place(), error.what());
  }
}

void LineReader::measure(size_t unpacked_bytes) {
  unpacked_bytes_ += unpacked_bytes;
  const z_off_t offset = gzoffset(file_.get()); // a pipe has none
  const size_t stored =
      offset < 0 ? unpacked_bytes_ : std::max(stored_bytes_, static_cast<size_t>(offset));
  expansion_.read(stored - std::exchange(stored_bytes_, stored));
  if (unpacked_bytes_ > unjudged_bytes && unpacked_bytes_ > max_gzip_ratio * stored) {
    throw Error("{}: the file unpacks to more than tacit's limit of {} times its size, as a "
                "compression bomb does; if it is a trace, unpack it first",
                place(), max_gzip_ratio);
  }
}

bool LineReader::fill() {
  if (end_ - begin_ > line_limit.most) {
    ++number_;
    line_limit.require(end_ - begin_, place());
  }
  std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= begin_;
  begin_ = 0;
  buffer_.resize(std::max(buffer_.size(), end_ + piece_bytes));
  const int count = gzread(file_.get(), buffer_.data() + end_, piece_bytes);
  int code = Z_OK;
  gzerror(file_.get(), &code);
  if (count <= 0 && code != Z_OK) {
    throw Error("{}: {}", place(),
                code == Z_BUF_ERROR ? "the gzip file is truncated"
                : code == Z_ERRNO   ? "cannot read: " + system_error()
                                    : "the gzip file is damaged after this line");
  }
  end_ += static_cast<size_t>(count);
  measure(static_cast<size_t>(count));
  return count > 0;
}

std::optional<std::string_view> LineReader::next() {
  std::string_view rest(buffer_.data() + begin_, end_ - begin_);
  size_t size = rest.find('\n');
  for (bool more = true; size == std::string_view::npos && more;) {
    const size_t searched = rest.size();
    more = fill();
    rest = {buffer_.data(), end_};
    size = rest.find('\n', searched);
  }
  if (rest.empty()) {
    return std::nullopt;
  }
  std::string_view line = rest.substr(0, size);
  begin_ = std::min(end_, begin_ + line.size() + 1);
  if (++number_ == 1 && line.starts_with("\xEF\xBB\xBF")) {
    line.remove_prefix(3);
  }
  return line.ends_with('\r') ? line.substr(0, line.size() - 1) : line;
}

std::string LineReader::place() const {
  return fmt::format("{}:{}", path_.string(), std::max<size_t>(number_, 1));
}

} // namespace tacit::base
