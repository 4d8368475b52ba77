#include "runtime/fuzz/target.h"

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <span>

#include <fcntl.h>
#include <ftw.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): others chose these names
extern "C" {
[[gnu::weak]] int LLVMFuzzerTestOneInput(const uint8_t*, size_t);
[[gnu::weak]] int LLVMFuzzerInitialize(int*, char***);
[[gnu::weak]] int LLVMFuzzerRunDriver(int*, char***, int (*)(const uint8_t*, size_t));
[[gnu::weak]] extern int (*const __tacit_target_without_main)(const uint8_t*, size_t);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace tacit::runtime {

namespace {

constexpr int status_error = 2;

int feed(int file, const char* name) {
  size_t room = BUFSIZ;
  size_t size = 0;
  auto* data = static_cast<uint8_t*>(std::malloc(room));
  for (ssize_t got = 0; (got = read(file, data + size, room - size)) != 0;) {
    if (got < 0 && errno != EINTR) {
      std::perror(name);
      std::free(data);
      return status_error;
    }
    size += static_cast<size_t>(std::max<ssize_t>(got, 0));
    if (size == room) {
      room *= 2;
      data = static_cast<uint8_t*>(reallocarray(data, room, 1));
    }
  }
  // A sanitizer then sees a read past the end.
  data = static_cast<uint8_t*>(reallocarray(data, std::max<size_t>(size, 1), 1));
  LLVMFuzzerTestOneInput(data, size);
  std::free(data);
  return 0;
}

int feed_file(const char* path) {
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) {
    std::perror(path);
    return status_error;
  }
  const int status = feed(file, path);
  close(file);
  return status;
}

bool is_folder(const char* path) {
  struct stat state{};
  return stat(path, &state) == 0 && S_ISDIR(state.st_mode);
}

int feed_folder(const char* path) {
  constexpr int open_folders = 16;
  const auto visit = [](const char* each, const struct stat* /*state*/, int kind) {
    return kind == FTW_D ? 0 : feed_file(each);
  };
  return ftw(path, visit, open_folders) == 0 ? 0 : status_error;
}

bool is_flag(const char* word) {
  return word[0] == '-';
}

std::span<char*> words_after_name(int argc, char** argv) {
  return {argv + 1, static_cast<size_t>(std::max(argc - 1, 0))};
}

} // namespace

bool is_target() {
  return &__tacit_target_without_main != nullptr ||
         (&LLVMFuzzerTestOneInput != nullptr && &LLVMFuzzerRunDriver != nullptr);
}

bool is_for_libfuzzer(int argc, char** argv) {
  return &__tacit_target_without_main == nullptr &&
         std::ranges::any_of(words_after_name(argc, argv),
                             [](const char* word) { return is_flag(word) || is_folder(word); });
}

void initialize_target(int& argc, char**& argv) {
  if (&LLVMFuzzerInitialize != nullptr) {
    LLVMFuzzerInitialize(&argc, &argv);
  }
}

int feed_standard_input() {
  return feed(STDIN_FILENO, "standard input");
}

int run_target(int argc, char** argv) {
  initialize_target(argc, argv);
  const std::span<char*> words = words_after_name(argc, argv);
  if (std::ranges::all_of(words, is_flag)) {
    return feed_standard_input();
  }
  for (const char* word : words) {
    if (!is_flag(word) && (is_folder(word) ? feed_folder(word) : feed_file(word)) != 0) {
      return status_error;
    }
  }
  return 0;
}

} // namespace tacit::runtime
