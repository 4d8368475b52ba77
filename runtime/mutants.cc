// The log has a file HASH.mutants for each object file. Each process has a folder there, with its
// cmdline, environ, cwd and exe as /proc has them, its standard input, its maps as it ends, and
// the ids of the mutants that it infected.
#include "runtime/mutants.h"

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

namespace tacit::runtime {

namespace {

using Path = std::array<char, PATH_MAX>;

constinit Path own_folder{};

int open_in(const char* folder, const char* name, int flags) {
  Path path;
  (void)std::snprintf(path.data(), path.size(), "%s/%s", folder, name);
  return open(path.data(), flags | O_CLOEXEC, 0600);
}

void put(int file, const void* bytes, size_t size) {
  // A log that is cut short is refused when it is read.
  [[maybe_unused]] const ssize_t written = write(file, bytes, size);
}

void copy_and_close(int from, const char* name) {
  const int to = open_in(own_folder.data(), name, O_WRONLY | O_CREAT);
  Path piece;
  for (ssize_t size = 0; (size = read(from, piece.data(), piece.size())) > 0;) {
    put(to, piece.data(), static_cast<size_t>(size));
  }
  close(to);
  close(from);
}

/// Leaves it for the program to read.
void copy_input() {
  constexpr int patience = 100; // milliseconds, for a writer to finish
  struct stat input{};
  std::array<int, 2> ends{};
  if (fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode)) {
    copy_and_close(open_in("/proc/self/fd", "0", O_RDONLY), "input");
  } else if (S_ISFIFO(input.st_mode) && pipe2(ends.data(), O_CLOEXEC) == 0) {
    pollfd closing{.fd = STDIN_FILENO};
    poll(&closing, 1, patience);
    tee(STDIN_FILENO, ends[1], INT_MAX, SPLICE_F_NONBLOCK);
    close(ends[1]);
    copy_and_close(ends[0], "input");
  }
}

void describe_process(const char* log) {
  (void)std::snprintf(own_folder.data(), own_folder.size(), "%s/XXXXXX", log);
  if (mkdtemp(own_folder.data()) == nullptr) {
    return;
  }
  for (const char* name : {"cmdline", "environ"}) {
    copy_and_close(open_in("/proc/self", name, O_RDONLY), name);
  }
  const int process = open_in("/proc", "self", O_PATH);
  const int folder = open_in(own_folder.data(), ".", O_PATH);
  for (const char* name : {"cwd", "exe"}) {
    if (Path target{}; readlinkat(process, name, target.data(), target.size() - 1) > 0) {
      symlinkat(target.data(), folder, name);
    }
  }
  close(process);
  close(folder);
  copy_input();
}

void describe_object(const char* log, const abi::Mutants& mutants) {
  std::array<char, 32> name{};
  (void)std::snprintf(name.data(), name.size(), "%016lx.mutants", mutants.hash);
  if (const int file = open_in(log, name.data(), O_WRONLY | O_CREAT | O_EXCL); file >= 0) {
    put(file, &mutants.count, sizeof mutants.count);
    put(file, mutants.ids, mutants.count * sizeof *mutants.ids);
    put(file, mutants.descriptions, mutants.description_bytes);
    close(file);
  }
}

} // namespace

void begin_mutants(abi::Mutants& mutants) {
  const int saved = errno;
  if (const char* wanted = secure_getenv(abi::mutant_variable)) {
    const uint64_t id = std::strtoull(wanted, nullptr, 16);
    for (uint64_t i = 0; i < mutants.count; ++i) {
      mutants.chosen = mutants.ids[i] == id ? i + 1 : mutants.chosen;
    }
  }
  if (const char* log = secure_getenv(abi::mutant_log_variable)) {
    if (own_folder[0] == '\0') {
      describe_process(log);
    }
    describe_object(log, mutants);
  }
  errno = saved;
}

void end_mutants(const abi::Mutants& mutants) {
  if (own_folder[0] == '\0') {
    return;
  }
  if (static constinit bool has_maps = false; !std::exchange(has_maps, true)) {
    copy_and_close(open_in("/proc/self", "maps", O_RDONLY), "maps");
  }
  const int file = open_in(own_folder.data(), "infected", O_WRONLY | O_CREAT | O_APPEND);
  std::array<uint64_t, 512> ids{};
  size_t used = 0;
  for (uint64_t i = 0; i < mutants.count; ++i) {
    ids[used] = mutants.ids[i];
    used += mutants.infected[i] != 0 ? 1 : 0;
    if (used == ids.size() || i + 1 == mutants.count) {
      put(file, ids.data(), used * sizeof ids[0]);
      used = 0;
    }
  }
  close(file);
}

} // namespace tacit::runtime
