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

inline constexpr bool has_restartable_copy = true;

/// Copies the bytes if `*state` is `wanted`, as one restartable sequence; see rseq(2). `current` is
/// where the kernel looks for the thread's. Returns false if it is not, or the sequence is aborted.
[[gnu::always_inline]] inline bool copy_if_unchanged(void* current, const void* state,
                                                     uint8_t wanted, void* to, uintptr_t from,
                                                     size_t bytes) {
  uint64_t is_copied = 0;
  asm volatile(R"(
    .pushsection .data.rel.ro, "aw"
    .balign 32
  5: .quad 0, 1f, 2f - 1f, 3f
    .popsection
    lea 5b(%%rip), %[is_copied]
    mov %[is_copied], (%[current])
  1: cmp %[wanted], (%[state])
    jne 3f
    rep movsb
  2: mov $1, %[is_copied]
    jmp 4f
    .byte 0x0F, 0xB9, 0x3D  # an undefined instruction, whose operand is glibc's signature
    .long 0x53053053
  3: xor %[is_copied], %[is_copied]
  4: movq $0, (%[current])
  )"
               : [is_copied] "=&r"(is_copied), "+&D"(to), "+&S"(from), "+&c"(bytes)
               : [current] "r"(current), [state] "r"(state), [wanted] "q"(wanted)
               : "memory", "cc");
  return is_copied != 0;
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

/// The emulators that it runs under have no restartable sequences.
inline constexpr bool has_restartable_copy = false;

inline bool copy_if_unchanged(void* /*current*/, const void* /*state*/, uint8_t /*wanted*/,
                              void* /*to*/, uintptr_t /*from*/, size_t /*bytes*/) {
  return false;
}

#else
#error "tacit's runtime needs x86-64 or AArch64"
#endif

using Bytes [[gnu::vector_size(16)]] = uint8_t;

/// Of a comparison of Bytes: a bit for each, which is set if it holds.
template <typename Vector>
unsigned truth_bits(Vector truths) {
  using Bits = bool __attribute__((ext_vector_type(sizeof(Bytes))));
  return __builtin_bit_cast(uint16_t, __builtin_convertvector(truths, Bits));
}

/// Of a comparison of Bytes: the first that it holds for, or their number.
template <typename Vector>
size_t first_true(Vector truths) {
  return static_cast<size_t>(__builtin_ctz(truth_bits(truths) | 1U << sizeof truths));
}

} // namespace tacit::runtime
