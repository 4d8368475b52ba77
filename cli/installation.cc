#include "cli/installation.h"

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

#include <algorithm>

#include <sys/auxv.h>
#include <unistd.h>

namespace tacit::cli {

using namespace base;

namespace {

namespace fs = std::filesystem;

constexpr std::string_view how_to_install =
    "install it with 'apt install clang-" TACIT_CLANG_VERSION "', or set TACIT_CLANG to its path";

bool is_program(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

/// Empty if there is none. A name with a slash is not searched for.
fs::path find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    return is_program(name) ? name : "";
  }
  const char* folders = std::getenv("PATH");
  for (const std::string_view folder : split(folders == nullptr ? "" : folders, ':')) {
    if (const fs::path path = fs::path(folder) / name; !folder.empty() && is_program(path)) {
      return path;
    }
  }
  return {};
}

/// A Clang keeps its headers in a folder that is named for its version. Running it to ask would
/// double the cost of a small compilation.
bool has_right_version(const fs::path& clang) {
  std::error_code ignored;
  const fs::path program = fs::canonical(clang, ignored);
  return program.filename().string().starts_with("clang") &&
         fs::is_directory(program.parent_path().parent_path() / "lib/clang" / TACIT_CLANG_VERSION,
                          ignored);
}

} // namespace

fs::path library_folder() {
  std::error_code error;
  fs::path program = fs::canonical("/proc/self/exe", error);
  if (error) { // a chroot may have no /proc
    program = fs::canonical(
        reinterpret_cast<const char*>(getauxval(AT_EXECFN))); // NOLINT(performance-no-int-to-ptr)
  }
  const fs::path folder = program.parent_path().parent_path() / "lib" / "tacit";
  if (!fs::is_directory(folder, error)) {
    throw Error("{}: there is no such folder; move or link tacit's programs only together with it",
                folder.string());
  }
  return folder;
}

fs::path find_clang() {
  const char* chosen = std::getenv("TACIT_CLANG");
  const std::vector<std::string> names =
      chosen != nullptr && *chosen != '\0'
          ? std::vector<std::string>{chosen}
          : std::vector<std::string>{TACIT_LLVM_PREFIX "/bin/clang", "clang-" TACIT_CLANG_VERSION,
                                     "clang"};
  fs::path other;
  for (const std::string& name : names) {
    const fs::path clang = find_program(name);
    if (!clang.empty() && has_right_version(clang)) {
      return clang;
    }
    other = other.empty() ? clang : other;
  }
  throw Error("tacit needs Clang {}, and {}; {}", TACIT_CLANG_VERSION,
              other.empty() ? names[0] + " was not found" : other.string() + " is not that",
              how_to_install);
}

void become(std::vector<std::string> words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  execv(pointers[0], pointers.data());
  throw Error("cannot run {}: {}", words[0], system_error());
}

} // namespace tacit::cli
