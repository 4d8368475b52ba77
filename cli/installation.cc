#include "cli/installation.h"

#include "base/error.h"
#include "base/files.h"
#include "base/spawn.h"
#include "base/text.h"

#include <algorithm>

#include <optional>
#include <sys/auxv.h>
#include <unistd.h>

namespace tacit::cli {

using namespace base;

namespace {

namespace fs = std::filesystem;

constexpr int oldest_clang = 18;
constexpr int newest_clang = 22;
constexpr const char* own_clang = TACIT_LLVM_PREFIX "/bin/clang";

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
std::optional<int> version_of(const fs::path& clang) {
  std::error_code ignored;
  const fs::path program = fs::canonical(clang, ignored);
  const std::string name = program.filename();
  for (int version = newest_clang; version >= oldest_clang; --version) {
    const std::string number = std::to_string(version);
    if ((name == "clang" || name == "clang-" + number) &&
        fs::is_directory(program.parent_path().parent_path() / "lib/clang" / number, ignored)) {
      return version;
    }
  }
  return std::nullopt;
}

fs::path plugin_for(int version) {
  return library_folder() / fmt::format("tacit-plugin-{}.so", version);
}

std::optional<Toolchain> toolchain_of(const fs::path& clang) {
  const std::optional<int> version = version_of(clang);
  return version && fs::exists(plugin_for(*version))
             ? std::optional(Toolchain{clang, plugin_for(*version)})
             : std::nullopt;
}

[[noreturn]] void refuse_clang(const std::string& name) {
  const fs::path clang = find_program(name);
  if (const std::optional<int> version = version_of(clang)) {
    throw Error("{0} is Clang {1}, for which this tacit has no plugin; install llvm-{1}-dev and "
                "libclang-{1}-dev, and build tacit again",
                clang.string(), *version);
  }
  throw Error("tacit needs Clang {} to {}, and {}; install it with 'apt install clang-{}', or set "
              "TACIT_CLANG to its path",
              oldest_clang, newest_clang,
              clang.empty() ? name + " was not found" : clang.string() + " is not that",
              TACIT_CLANG_VERSION);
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

Toolchain find_toolchain() {
  const char* chosen = std::getenv("TACIT_CLANG");
  const bool is_chosen = chosen != nullptr && *chosen != '\0';
  std::vector<std::string> names{is_chosen ? chosen : "clang"};
  if (!is_chosen) {
    names.emplace_back(own_clang);
    for (int version = newest_clang; version >= oldest_clang; --version) {
      names.push_back(fmt::format("clang-{}", version));
    }
  }
  for (const std::string& name : names) {
    if (const std::optional<Toolchain> found = toolchain_of(find_program(name))) {
      return *found;
    }
  }
  refuse_clang(is_chosen ? chosen : own_clang);
}

void require_own_clang() {
  if (!is_program(own_clang)) {
    throw Error("this command needs Clang {0}, and {1} was not found; install it with 'apt install "
                "clang-{0}'",
                TACIT_CLANG_VERSION, own_clang);
  }
}

void become(const std::vector<std::string>& words) {
  execvp(words[0].c_str(), exec_list(words).data());
  throw Error("cannot run {}: {}", words[0], system_error());
}

} // namespace tacit::cli
