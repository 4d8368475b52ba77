#include "instrumenter/driver/launcher.h"

#include "base/text.h"
#include "instrumenter/driver/clang_request.h"

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <span>

namespace tacit::instrumenter {

using namespace base;

namespace {

namespace fs = std::filesystem;

/// `cc` may be a link to Clang, and `clang` one to a compiler cache.
bool is_clang(const fs::path& compiler) {
  const auto has_its_name = [](const fs::path& path) {
    const std::string name = path.filename();
    return name.starts_with("clang") || name.starts_with("tacit-c");
  };
  std::error_code ignored;
  return has_its_name(compiler) || has_its_name(fs::weakly_canonical(compiler, ignored));
}

// These go by their spelling, since GCC has more of them than Clang's table knows.
bool asks_for_lto(const std::string& flag) {
  return flag.starts_with("-flto") || flag.ends_with("fat-lto-objects");
}

bool needs_profile_runtime(const std::string& flag) {
  return flag.starts_with("-fprofile-") || is_one_of(flag, "--coverage -coverage -ftest-coverage");
}

} // namespace

std::vector<std::string> without_other_compiler(const std::vector<std::string>& arguments) {
  const auto flag = std::ranges::find(arguments, "--tacit-instead-of");
  if (arguments.end() - flag < 2) {
    return arguments;
  }
  const std::span command(flag + 1, arguments.end());
  const size_t compiler_words = words_of_compiler(command);
  const bool clang_links = is_clang(command[compiler_words - 1]);
  std::vector<std::string> words;
  std::ranges::remove_copy_if(
      command.subspan(compiler_words), std::back_inserter(words), [&](const std::string& word) {
        return asks_for_lto(word) || (!clang_links && needs_profile_runtime(word));
      });
  words.insert(std::ranges::find(words, "--"), arguments.begin(), flag);
  return words;
}

} // namespace tacit::instrumenter
