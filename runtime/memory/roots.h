// Reads the memory that a search for reachable blocks starts from and goes through.
#pragma once

#include "runtime/memory/memory.h"
#include "runtime/memory/pages.h"

#include <link.h>
#include <pthread.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the C library's name
extern "C" void* __libc_stack_end;

namespace tacit::runtime {

template <typename Visit>
void for_each_word(uintptr_t begin, size_t bytes, Visit visit) {
  std::array<uint64_t, page_bytes / sizeof(uint64_t)> words;
  const uintptr_t end = __builtin_align_down(begin + bytes, sizeof(uint64_t));
  for (uintptr_t at = __builtin_align_up(begin, sizeof(uint64_t)); at < end;) {
    // The program may have protected a page.
    const size_t piece = std::min(end - at, page_bytes - at % page_bytes);
    const uint64_t* data = at_address<uint64_t>(at);
    if (piece == page_bytes) {
      data = copy_by_kernel(reinterpret_cast<uint8_t*>(words.data()), at, piece) ? words.data()
                                                                                 : nullptr;
    }
    for (size_t i = 0; data != nullptr && i < piece / sizeof(uint64_t); ++i) {
      visit(data[i]);
    }
    at += piece;
  }
}

/// Calls `visit(begin, bytes)` for the globals and the main thread's own data. `stack` is the
/// lowest address that is in use there, or 0.
template <typename Visit>
void for_each_root(uintptr_t stack, Visit visit) {
  // The C library's own record of a thread, which holds the values of pthread_setspecific.
  constexpr size_t control_block_bytes = 2048;
  const auto visit_image = [](dl_phdr_info* image, size_t /*size*/, void* data) {
    Visit& visit_range = *static_cast<Visit*>(data);
    for (const ElfW(Phdr) & header : std::span(image->dlpi_phdr, image->dlpi_phnum)) {
      if (header.p_type == PT_LOAD && (header.p_flags & PF_W) != 0) {
        visit_range(image->dlpi_addr + header.p_vaddr, header.p_memsz);
      } else if (header.p_type == PT_TLS && image->dlpi_tls_data != nullptr) {
        visit_range(address_of(image->dlpi_tls_data), header.p_memsz);
      }
    }
    return 0;
  };
  dl_iterate_phdr(visit_image, &visit);
  visit(static_cast<uintptr_t>(pthread_self()), control_block_bytes);
  if (stack != 0) {
    visit(stack, address_of(__libc_stack_end) - stack);
  }
}

/// Calls `visit(begin, bytes)` for the memory that the program mapped itself. Returns false if that
/// is not all known. Of a large mapping, it leaves out the pages that are not in memory, since most
/// of one is as a rule never touched.
template <typename Visit>
bool for_each_mapped_root(Visit visit) {
  const auto visit_mapping = [](void* data, uintptr_t begin, size_t bytes) {
    constexpr size_t large_bytes = size_t{64} << 20U;
    Visit& visit_range = *static_cast<Visit*>(data);
    if (bytes < large_bytes) {
      visit_range(begin, bytes);
      return;
    }
    const size_t page = system_page_bytes();
    std::array<uint8_t, page_bytes> in_memory;
    for (size_t done = 0; done < bytes; done += in_memory.size() * page) {
      const size_t piece = std::min(bytes - done, in_memory.size() * page);
      const bool is_known = system_call(SYS_mincore, begin + done, piece, in_memory.data()) == 0;
      for (size_t i = 0; i < piece / page; ++i) {
        if (!is_known || (in_memory[i] & 1U) != 0) {
          visit_range(begin + done + i * page, page);
        }
      }
    }
  };
  return for_each_mapping(visit_mapping, &visit);
}

} // namespace tacit::runtime
