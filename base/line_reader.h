#pragma once

#include "base/limits.h"

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

struct gzFile_s; // NOLINT(readability-identifier-naming): zlib's name

namespace tacit::base {

/// Reads a text file, plain or gzip, in bounded memory.
class LineReader {
public:
  explicit LineReader(std::filesystem::path path);

  /// Without its line end, and valid until the next call. Nothing at the end of the file.
  std::optional<std::string_view> next();
  /// "file:line", of the line that was read last.
  [[nodiscard]] std::string place() const;
  /// Notes memory that is kept for what was read, and throws an Error if it is out of proportion.
  void hold(size_t count, size_t bytes_each = 1);
  void release(size_t bytes) { expansion_.release(bytes); }
  [[nodiscard]] size_t held() const { return expansion_.held(); }

private:
  bool fill();
  void measure(size_t unpacked_bytes);

  std::filesystem::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string buffer_;
  size_t begin_ = 0;
  size_t end_ = 0;
  size_t number_ = 0;
  size_t stored_bytes_ = 0;
  size_t unpacked_bytes_ = 0;
  Expansion expansion_;
};

} // namespace tacit::base
