#include "runtime/record/outside.h"

#include "runtime/memory/redirection.h"
#include "runtime/memory/system.h"
#include "runtime/memory/tables.h"
#include "runtime/record/blocked_signals.h"
#include "runtime/record/process.h"

#include <algorithm>
#include <cstdio>
#include <string_view>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>

namespace tacit::runtime {
namespace {

/// A program may ask for one thing again and again. What this forgets is only told once more.
bool is_news(uint64_t hash) {
  static constinit std::array<std::atomic<uint64_t>, 256> told{};
  return told[(hash >> 32U) % told.size()].exchange(hash) != hash;
}

bool starts_with(const char* text, const char* prefix) {
  for (; *prefix != '\0' && *text == *prefix; ++text, ++prefix) {
  }
  return *prefix == '\0';
}

/// `fill` gets a head, and room for the text. It returns whether there is anything to tell.
template <typename Fill>
void tell(Fill fill) {
  const BlockedSignals blocked;
  RingWriter ring{};
  uint8_t* room = ring.open(*session, ring_owner()) ? ring.reserve() : nullptr;
  if (room != nullptr &&
      fill(*reinterpret_cast<abi::OutsideHead*>(room), room + sizeof(abi::OutsideHead))) {
    ring.tell();
  }
  ring.close();
}

void tell_variable(const char* name, const char* value) {
  if (value == nullptr || *value == '\0' || starts_with(name, "TACIT_")) {
    return;
  }
  const std::span text(reinterpret_cast<const uint8_t*>(value),
                       text_size(value, abi::max_outside_bytes));
  uint64_t hash = 1;
  for (const uint8_t byte : text) {
    hash = mixed(hash, byte);
  }
  if (is_news(hash)) {
    tell([&](abi::OutsideHead& head, uint8_t* room) {
      const size_t size = text_size(name, head.source.size() - 2);
      head.source[0] = '$';
      copy_bytes(reinterpret_cast<uint8_t*>(&head.source[1]),
                 reinterpret_cast<const uint8_t*>(name), size);
      head.source[size + 1] = '\0';
      head.size = text.size();
      copy_bytes(room, text.data(), text.size());
      return true;
    });
  }
}

/// Leaves it empty without /proc.
void find_path(long descriptor, std::span<char> path) {
  constexpr std::string_view folder = "/proc/self/fd/";
  constexpr size_t max_digits = 10;
  std::array<char, folder.size() + max_digits + 1> link{};
  char* begin = &link.back();
  for (long rest = descriptor; rest > 0 || *begin == '\0'; rest /= 10) {
    *--begin = static_cast<char>('0' + rest % 10);
  }
  for (size_t i = folder.size(); i-- > 0;) {
    *--begin = folder[i];
  }
  const long size =
      system_call(SYS_readlinkat, long{AT_FDCWD}, begin, path.data(), path.size() - 1);
  path[static_cast<size_t>(std::max(size, 0L))] = '\0';
}

void tell_file(long descriptor) {
  struct stat status{};
  if (descriptor < 0 || system_call(SYS_fstat, descriptor, &status) != 0 ||
      !S_ISREG(status.st_mode) || status.st_size == 0 ||
      !is_news(
          mixed(mixed(mixed(status.st_ino, status.st_dev), static_cast<uint64_t>(status.st_size)),
                static_cast<uint64_t>(status.st_ctim.tv_nsec)))) {
    return;
  }
  tell([&](abi::OutsideHead& head, uint8_t* room) {
    find_path(descriptor, head.source);
    const long size = starts_with(head.source.data(), session->checkout.data()) ? 0
                      : std::cmp_greater(status.st_size, abi::max_outside_bytes)
                          ? status.st_size
                          : system_call(SYS_pread64, descriptor, room, abi::max_outside_bytes, 0L);
    head.size = static_cast<uint64_t>(size);
    return size > 0;
  });
}

enum class Gives : uint8_t { text, descriptor, file };
struct Watched {
  const char* name;
  Gives gives;
};
constexpr std::array<Watched, 14> watched{{{"getenv", Gives::text},
                                           {"secure_getenv", Gives::text},
                                           {"fopen", Gives::file},
                                           {"fopen64", Gives::file},
                                           {"freopen", Gives::file},
                                           {"freopen64", Gives::file},
                                           {"open", Gives::descriptor},
                                           {"open64", Gives::descriptor},
                                           {"openat", Gives::descriptor},
                                           {"openat64", Gives::descriptor},
                                           {"__open_2", Gives::descriptor},
                                           {"__open64_2", Gives::descriptor},
                                           {"__openat_2", Gives::descriptor},
                                           {"__openat64_2", Gives::descriptor}}};

/// Each takes its arguments in at most four registers, and gives its result in one.
using Function = uintptr_t(uintptr_t, uintptr_t, uintptr_t, uintptr_t);
constinit std::array<Function*, watched.size()> originals{};

template <size_t Index>
uintptr_t watch(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d) {
  const uintptr_t result = originals[Index](a, b, c, d);
  if constexpr (watched[Index].gives == Gives::text) {
    tell_variable(at_address<char>(a), at_address<char>(result));
  } else if constexpr (watched[Index].gives == Gives::file) {
    tell_file(result == 0 ? -1 : at_address<FILE>(result)->_fileno);
  } else {
    tell_file(static_cast<int>(result));
  }
  return result;
}

template <size_t... Index>
auto hooks(std::index_sequence<Index...> /*indices*/) {
  return std::array{hook(watched[Index].name, watch<Index>, &originals[Index])...};
}

} // namespace

void watch_outside_text() {
  static constinit Redirector redirector(Reach::runtime);
  if (redirector.has_new_libraries()) {
    redirector.redirect_calls(hooks(std::make_index_sequence<watched.size()>()));
    tell_file(STDIN_FILENO);
  }
}

} // namespace tacit::runtime
