#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

namespace tacit::runtime {

/// Visits each writable segment of an image: its start, the start of its zero-filled part, and its
/// end.
template <typename Visit>
void for_each_writable_segment(const dl_phdr_info& image, Visit visit) {
  const std::span headers(image.dlpi_phdr, image.dlpi_phnum);
  uintptr_t read_only_end = 0;
  for (const ElfW(Phdr) & header : headers) {
    if (header.p_type == PT_GNU_RELRO) {
      read_only_end = image.dlpi_addr + header.p_vaddr + header.p_memsz;
    }
  }
  for (const ElfW(Phdr) & header : headers) {
    const uintptr_t start = image.dlpi_addr + header.p_vaddr;
    const uintptr_t begin = std::max(start, read_only_end);
    const uintptr_t end = start + header.p_memsz;
    if (header.p_type == PT_LOAD && (header.p_flags & PF_W) != 0 && begin < end) {
      visit(begin, std::max(begin, start + header.p_filesz), end);
    }
  }
}

/// A copy of the variables of an executable or a library. Most zero-filled pages are never touched,
/// so it asks the kernel which are, and copies only those.
class Snapshot {
public:
  Snapshot() = default;
  Snapshot(uintptr_t begin, uintptr_t zeros, uintptr_t end)
      : begin_(begin),
        zeros_(end - zeros < few_pages * page_ ? end : (zeros + page_ - 1) / page_ * page_),
        end_(end),
        copy_(static_cast<char*>(mmap(nullptr, end - begin + (end - begin) / page_ + 1,
                                      PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))),
        residence_(reinterpret_cast<uint8_t*>(copy_) + (end - begin)) {}

  void take() const {
    for_each_piece([](char* place, char* copy, size_t bytes) { std::memcpy(copy, place, bytes); });
  }

  void restore() const {
    for_each_piece([](char* place, char* copy, size_t bytes) { std::memcpy(place, copy, bytes); });
  }

private:
  static constexpr uintptr_t few_pages = 4; ///< copying so few is quicker than asking the kernel

  template <typename Visit>
  void for_each_piece(Visit visit) const {
    char* const first = reinterpret_cast<char*>(begin_); // NOLINT(performance-no-int-to-ptr)
    visit(first, copy_, zeros_ - begin_);
    if (zeros_ < end_) {
      mincore(first + (zeros_ - begin_), end_ - zeros_, residence_);
    }
    for (uintptr_t at = zeros_; at < end_; at += page_) {
      if ((residence_[(at - zeros_) / page_] & 1U) != 0) {
        visit(first + (at - begin_), copy_ + (at - begin_), std::min(page_, end_ - at));
      }
    }
  }

  uintptr_t page_ = static_cast<uintptr_t>(getpagesize());
  uintptr_t begin_ = 0;
  uintptr_t zeros_ = 0;
  uintptr_t end_ = 0;
  char* copy_ = nullptr;
  uint8_t* residence_ = nullptr;
};

} // namespace tacit::runtime
