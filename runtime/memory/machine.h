// What differs between x86-64 and AArch64, and between their kernels.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <elf.h>
#include <sys/auxv.h>

namespace tacit::runtime {

/// The least size of a page, and the unit of the runtime's own tables.
inline constexpr size_t page_bytes = 4096;

/// What the kernel maps and protects as one.
inline size_t system_page_bytes() {
  return getauxval(AT_PAGESZ);
}

using SystemArguments = std::array<long, 6>;

#if defined(__x86_64__)

inline constexpr uint32_t copy_relocation = R_X86_64_COPY;
inline constexpr uint32_t call_relocation = R_X86_64_JUMP_SLOT;

/// Returns the call's result, or minus the number of its error.
inline long enter_kernel(long number, const SystemArguments& words) {
  register long fourth asm("r10") = words[3];
  register long fifth asm("r8") = words[4];
  register long sixth asm("r9") = words[5];
  asm volatile("syscall"
               : "+a"(number)
               : "D"(words[0]), "S"(words[1]), "d"(words[2]), "r"(fourth), "r"(fifth), "r"(sixth)
               : "rcx", "r11", "memory");
  return number;
}

/// A signal cannot split it, though another thread can.
inline void add_at_once(uintptr_t& word, uintptr_t amount) {
  asm volatile("add %1, %0" : "+m"(word) : "r"(amount) : "memory", "cc");
}

#elif defined(__aarch64__)

inline constexpr uint32_t copy_relocation = R_AARCH64_COPY;
inline constexpr uint32_t call_relocation = R_AARCH64_JUMP_SLOT;

inline long enter_kernel(long number, const SystemArguments& words) {
  register long call asm("x8") = number;
  register long first asm("x0") = words[0];
  register long second asm("x1") = words[1];
  register long third asm("x2") = words[2];
  register long fourth asm("x3") = words[3];
  register long fifth asm("x4") = words[4];
  register long sixth asm("x5") = words[5];
  asm volatile("svc 0"
               : "+r"(first)
               : "r"(call), "r"(second), "r"(third), "r"(fourth), "r"(fifth), "r"(sixth)
               : "memory");
  return first;
}

inline void add_at_once(uintptr_t& word, uintptr_t amount) {
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  __atomic_fetch_add(&word, amount, __ATOMIC_RELAXED);
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

#else
#error "tacit's runtime needs x86-64 or AArch64"
#endif

using Bytes [[gnu::vector_size(16)]] = uint8_t;

/// Of a comparison of Bytes: the first that it holds for, or their number.
template <typename Vector>
size_t first_true(Vector truths) {
  const auto halves = __builtin_bit_cast(std::array<uint64_t, 2>, truths);
  if ((halves[0] | halves[1]) == 0) [[likely]] {
    return sizeof truths;
  }
  return (halves[0] != 0 ? __builtin_ctzll(halves[0]) : 64 + __builtin_ctzll(halves[1])) / 8;
}

} // namespace tacit::runtime
