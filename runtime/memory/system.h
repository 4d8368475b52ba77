// The runtime's access to the kernel and to raw memory. It avoids the C library's functions,
// which a program may replace and a sanitizer intercepts, and it leaves errno as it was.
#pragma once

#include "runtime/memory/machine.h"

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdint>

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace tacit::runtime {

/// Returns the call's result, or -1.
template <typename... Arguments>
long system_call(long number, Arguments... arguments) {
  const int saved = errno;
  const long result = syscall(number, arguments...);
  errno = saved;
  return result;
}

template <typename T = uint8_t>
T* at_address(uintptr_t address) {
  return reinterpret_cast<T*>(address); // NOLINT(performance-no-int-to-ptr)
}

inline uintptr_t address_of(const void* pointer) {
  return reinterpret_cast<uintptr_t>(pointer);
}

template <typename T>
T* map_memory(size_t bytes, long flags = MAP_PRIVATE | MAP_ANONYMOUS, long file = -1) {
  const long result = enter_kernel(
      SYS_mmap, {0, static_cast<long>(bytes), PROT_READ | PROT_WRITE, flags | MAP_NORESERVE, file});
  return result < 0 ? nullptr : at_address<T>(static_cast<uintptr_t>(result));
}

template <typename T>
T load(const uint8_t* from) {
  T value;
  __builtin_memcpy_inline(&value, from, sizeof value);
  return value;
}

template <typename T>
void store(uint8_t* to, T value) {
  __builtin_memcpy_inline(to, &value, sizeof value);
}

inline void copy_bytes(uint8_t* to, const uint8_t* from, size_t bytes) {
  constexpr size_t chunk = 16;
  const auto copy_both_ends = [&](auto word) {
    store(to, load<decltype(word)>(from));
    store(to + bytes - sizeof word, load<decltype(word)>(from + bytes - sizeof word));
  };
  if (bytes < chunk) {
    if (bytes >= sizeof(uint64_t)) {
      copy_both_ends(uint64_t{});
    } else if (bytes >= sizeof(uint32_t)) {
      copy_both_ends(uint32_t{});
    } else if (bytes > 0) {
      copy_both_ends(uint8_t{});
      to[bytes / 2] = from[bytes / 2];
    }
    return;
  }
  for (size_t i = 0; i + chunk < bytes; i += chunk) {
    __builtin_memcpy_inline(to + i, from + i, chunk);
  }
  __builtin_memcpy_inline(to + bytes - chunk, from + bytes - chunk, chunk);
}

inline void fill_bytes(void* begin, uint8_t value, size_t bytes) {
  auto* to = static_cast<uint8_t*>(begin);
  for (size_t i = 0; i < bytes; ++i) {
    to[i] = value;
  }
}

/// Where `test` first holds, or `count`. It takes Bytes. The bytes up to there must be readable,
/// and so then are the aligned chunks that hold them, which never span two pages.
template <typename Test>
[[gnu::always_inline]] inline size_t first_byte_where(const uint8_t* bytes, size_t count,
                                                      Test test) {
  if (count == 0) {
    return 0;
  }
  const size_t skipped = address_of(bytes) % sizeof(Bytes);
  unsigned found =
      truth_bits(test(load<Bytes>(at_address(address_of(bytes) - skipped)))) >> skipped;
  size_t at = 0;
  for (size_t next = sizeof(Bytes) - skipped; found == 0; next += sizeof(Bytes)) {
    if (next >= count) {
      return count;
    }
    at = next;
    found = truth_bits(test(load<Bytes>(bytes + at)));
  }
  return std::min(at + static_cast<size_t>(__builtin_ctz(found)), count);
}

inline size_t bytes_before(uint8_t wanted, const uint8_t* bytes, size_t count) {
  return first_byte_where(bytes, count, [&](Bytes chunk) { return chunk == wanted; });
}

inline size_t text_size(const char* text, size_t limit) {
  size_t size = 0;
  while (size < limit && text[size] != '\0') {
    ++size;
  }
  return size;
}

} // namespace tacit::runtime
