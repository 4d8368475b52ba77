#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

struct gzFile_s; // NOLINT(readability-identifier-naming): zlib's name

namespace tacit {

/// Reads a text file, plain or gzip, in bounded memory.
class LineReader {
public:
  explicit LineReader(std::filesystem::path path);

  /// Without its line end, and valid until the next call. Nothing at the end of the file.
  std::optional<std::string_view> next();
  /// "file:line", of the line that was read last.
  [[nodiscard]] std::string place() const;

private:
  bool fill();

  std::filesystem::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string buffer_;
  size_t begin_ = 0;
  size_t end_ = 0;
  size_t number_ = 0;
};

} // namespace tacit
