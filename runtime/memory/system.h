// The runtime's access to the kernel and to raw memory. It avoids the C library's functions,
// which a program may replace and a sanitizer intercepts, and it leaves errno as it was.
#pragma once

#include "runtime/memory/machine.h"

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
  const long result = system_call(SYS_mmap, nullptr, bytes, long{PROT_READ | PROT_WRITE},
                                  flags | MAP_NORESERVE, file, 0L);
  return result == -1 ? nullptr : at_address<T>(static_cast<uintptr_t>(result));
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
  if (bytes < chunk) {
    for (size_t i = 0; i < bytes; ++i) {
      to[i] = from[i];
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

/// Where `wanted` first is, or `count`. All `count` bytes must be readable.
inline size_t bytes_before(uint8_t wanted, const uint8_t* bytes, size_t count) {
  size_t at = 0;
  for (; at + sizeof(Bytes) <= count; at += sizeof(Bytes)) {
    if (const size_t found = first_true(load<Bytes>(bytes + at) == wanted); found < sizeof(Bytes)) {
      return at + found;
    }
  }
  while (at < count && bytes[at] != wanted) {
    ++at;
  }
  return at;
}

inline size_t text_size(const char* text, size_t limit) {
  size_t size = 0;
  while (size < limit && text[size] != '\0') {
    ++size;
  }
  return size;
}

} // namespace tacit::runtime
