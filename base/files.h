#pragma once

#include "base/limits.h"

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace tacit::base {

/// Owns a file descriptor.
class Descriptor {
public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();
  [[nodiscard]] int get() const { return number_; }

private:
  int number_;
};

/// What errno says, in words.
std::string system_error();

Descriptor open_for_reading(const std::filesystem::path& path);
/// Returns fewer bytes than asked for only at the end of the file.
size_t read_bytes(const Descriptor& file, const std::filesystem::path& path, char* to,
                  size_t bytes);
void write_bytes(const Descriptor& file, const std::filesystem::path& path, std::string_view bytes);

std::string read_file(const std::filesystem::path& path, const Limit& limit = text_file_limit);
/// As UTF-8 with \n after each line, whichever byte order mark and line ends an editor gave it.
std::string read_text_file(const std::filesystem::path& path, const Limit& limit = text_file_limit);
/// Who may read a new file. One that holds a program's data is private to its owner.
enum class Access : uint8_t { everyone, owner };

/// Readers see the old file or the new one, never a part.
void replace_file(const std::filesystem::path& path, std::string_view contents,
                  Access access = Access::everyone);

using Write = std::function<void(std::string_view)>;
/// The same for contents that `fill` writes piece by piece.
void replace_file(const std::filesystem::path& path, const std::function<void(const Write&)>& fill,
                  Access access);

/// Waits until no other tacit is changing the file, and keeps them out while the result lives.
[[nodiscard]] Descriptor lock_for_change(const std::filesystem::path& path);

/// Throws the Error that replace_file would, if the file's folder cannot be written.
void require_writable(const std::filesystem::path& path);

/// Throws an Error if the path holds something that does not begin as `what` would.
void require_replaceable(const std::string& path, std::string_view beginning,
                         std::string_view what);

/// The top of the git checkout that holds the working directory, or else that directory.
std::filesystem::path checkout_root();

/// The path from the working directory, if it lies below that.
std::string display_path(const std::filesystem::path& path);

} // namespace tacit::base
