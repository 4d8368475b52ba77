// All paths are relative to descriptors, and no link is followed: a program made these files.
#include "fuzz/engine/working_folder.h"

#include "abi/fuzzing.h"
#include "base/error.h"
#include "base/text.h"

#include <algorithm>
#include <array>
#include <climits>

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace tacit::fuzz {

using namespace base;

namespace {

constexpr std::string_view input_mark = "@@";
constexpr mode_t input_mode = S_IRUSR | S_IWUSR;

std::vector<std::string> names_in(const Descriptor& folder) {
  std::vector<std::string> names;
  alignas(dirent64) std::array<char, 4096> buffer;
  lseek(folder.get(), 0, SEEK_SET);
  for (ssize_t size = 0; (size = getdents64(folder.get(), buffer.data(), buffer.size())) > 0;) {
    for (ssize_t at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(&buffer[static_cast<size_t>(at)]);
      if (const std::string_view name = entry->d_name; name != "." && name != "..") {
        names.emplace_back(name);
      }
      at += entry->d_reclen;
    }
  }
  return names;
}

Descriptor open_entry(const Descriptor& folder, const std::string& name) {
  fchmodat(folder.get(), name.c_str(), S_IRWXU, AT_SYMLINK_NOFOLLOW);
  return Descriptor(
      openat(folder.get(), name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
}

uint64_t hash_contents(const Descriptor& file, uint64_t hash) {
  std::array<char, size_t{1} << 16U> piece;
  for (ssize_t size = 0; (size = read(file.get(), piece.data(), piece.size())) > 0;) {
    hash = hash_text({piece.data(), static_cast<size_t>(size)}, hash);
  }
  return hash;
}

/// Notes the entry and all that is in it, and removes them.
void take_entry(const Descriptor& folder, const std::string& name, const std::string& path,
                Files& files) {
  struct stat state{};
  fstatat(folder.get(), name.c_str(), &state, AT_SYMLINK_NOFOLLOW);
  uint64_t hash = state.st_mode & S_IFMT;
  if (S_ISDIR(state.st_mode)) {
    const Descriptor inner = open_entry(folder, name);
    for (const std::string& each : names_in(inner)) {
      take_entry(inner, each, fmt::format("{}/{}", path, each), files);
    }
  } else if (S_ISREG(state.st_mode)) {
    hash = hash_contents(open_entry(folder, name), hash);
  } else if (std::array<char, PATH_MAX> target{};
             readlinkat(folder.get(), name.c_str(), target.data(), target.size() - 1) > 0) {
    hash = hash_text(target.data(), hash);
  }
  files[path] = hash;
  if (unlinkat(folder.get(), name.c_str(), S_ISDIR(state.st_mode) ? AT_REMOVEDIR : 0) != 0 &&
      errno != ENOENT) {
    throw Error("{}: cannot remove this file, which the program made: {}", printable(path),
                system_error());
  }
}

bool has_input_mark(const std::string& word) {
  return word.find(input_mark) != std::string::npos;
}

} // namespace

void Outcome::keep_only(Channels channels) {
  if (!channels.output) {
    output.clear();
  }
  if (!channels.files) {
    files.clear();
  }
}

WorkingFolder::WorkingFolder(std::filesystem::path path, const std::string& input_name,
                             const Program& program)
    : path_(std::move(path)),
      input_name_(std::ranges::any_of(program.command, has_input_mark) ? input_name : "") {
  std::filesystem::create_directories(path_);
  folder_ = Descriptor(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

Launch WorkingFolder::launch_of(Program program, char role) const {
  for (std::string& word : program.command) {
    if (has_input_mark(word)) {
      word.replace(word.find(input_mark), input_mark.size(), input_name_);
    }
  }
  program.environment.insert(program.environment.begin(),
                             fmt::format("{}={}", abi::role_variable, role));
  program.folder = path_;
  program.shared_folders = {path_};
  return program;
}

void WorkingFolder::put_input(std::string_view input) {
  if (input_name_.empty()) {
    return;
  }
  if (input_.get() < 0) {
    input_ = Descriptor(openat(folder_.get(), input_name_.c_str(),
                               O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, input_mode));
    fchmod(input_.get(), input_mode);
    input_size_ = 0;
  }
  if (pwrite(input_.get(), input.data(), input.size(), 0) != std::ssize(input) ||
      (input.size() < input_size_ && ftruncate(input_.get(), std::ssize(input)) != 0)) {
    throw Error("{}: cannot write: {}", (path_ / input_name_).string(), system_error());
  }
  input_size_ = input.size();
}

bool WorkingFolder::holds_input(std::string_view input) const {
  struct stat state{};
  std::string contents(input.size() + 1, '\0');
  return fstat(input_.get(), &state) == 0 && (state.st_mode & ALLPERMS) == input_mode &&
         pread(input_.get(), contents.data(), contents.size(), 0) == std::ssize(input) &&
         contents.starts_with(input);
}

bool WorkingFolder::has_input_under_its_name() const {
  struct stat named{};
  struct stat held{};
  return fstatat(folder_.get(), input_name_.c_str(), &named, AT_SYMLINK_NOFOLLOW) == 0 &&
         fstat(input_.get(), &held) == 0 && named.st_ino == held.st_ino;
}

// The folder's modification time is set to 0, so that one stat tells whether an entry was added or
// removed.
Files WorkingFolder::take_files(std::string_view input) {
  const bool is_input_intact = input_name_.empty() || holds_input(input);
  if (struct stat state{}; is_input_intact && fstat(folder_.get(), &state) == 0 &&
                           state.st_mtime == 0 && (state.st_mode & ALLPERMS) == S_IRWXU) {
    return {};
  }
  fchmod(folder_.get(), S_IRWXU);
  Files files;
  std::vector<std::string> names = names_in(folder_);
  if (is_input_intact && has_input_under_its_name()) {
    std::erase(names, input_name_);
  } else if (!input_name_.empty()) {
    files[input_name_] = removed_file;
    input_ = Descriptor();
  }
  for (const std::string& name : names) {
    take_entry(folder_, name, name, files);
  }
  const std::array<timespec, 2> never{};
  futimens(folder_.get(), never.data());
  return files;
}

const Sandbox& unchanged_sandbox(std::optional<Sandbox>& sandbox, const Launch& launch) {
  return sandbox && sandbox->is_unchanged() ? *sandbox : sandbox.emplace(launch);
}

} // namespace tacit::fuzz
