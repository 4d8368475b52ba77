// Follows what the program does to its own pages. One that it has protected, unmapped or mapped
// over is a guard: reading it directly could crash, though it lies within a live object. What
// pages.h remembers of a page is forgotten here too.
#pragma once

#include "runtime/memory/machine.h"

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace tacit::runtime {

/// Call it again when more code has been loaded. Returns whether the program's calls are seen; they
/// are not where a sanitizer or the program defines mprotect.
bool watch_guards();

/// Says that guards are seen, and that nothing else stands in the way of reading a live object.
void rely_on_guards();

namespace guards {

/// What a read of a live object must look at first.
enum class Care : uint8_t { none, guarded_pages, full };
inline constinit std::atomic<Care> care = Care::full;

inline constexpr size_t word_bits = 64;
/// A bit for each page, which it shares with those that lie a multiple of 32 GiB away.
inline constinit std::array<std::atomic<uint64_t>, size_t{1} << 17U> guarded_pages{};

inline bool is_guarded(uintptr_t address) {
  const uintptr_t page = address / page_bytes;
  const auto& word = guarded_pages[page / word_bits % guarded_pages.size()];
  return (word.load(std::memory_order_relaxed) >> page % word_bits & 1U) != 0;
}

} // namespace guards

/// A quick test, which may say no where `may_be_guarded` does too.
[[gnu::always_inline]] inline bool is_surely_unguarded(uintptr_t begin, size_t bytes) {
  const guards::Care care = guards::care.load(std::memory_order_relaxed);
  if (care == guards::Care::none) [[likely]] {
    return true;
  }
  return care == guards::Care::guarded_pages && bytes - 1 < page_bytes &&
         !guards::is_guarded(begin) && !guards::is_guarded(begin + bytes - 1);
}

bool may_be_guarded(uintptr_t begin, size_t bytes);
/// Whether some heap block has pages that are no longer plain, writable memory.
bool heap_was_remapped();

} // namespace tacit::runtime
