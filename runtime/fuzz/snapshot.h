#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include <sys/mman.h>
#include <unistd.h>

namespace tacit::runtime {

/// A copy of the variables of an executable or a library. Most of those that start as zeros are
/// never touched, and the kernel knows which.
class Snapshot {
public:
  Snapshot() = default;
  Snapshot(uintptr_t begin, uintptr_t zeros, uintptr_t end)
      : begin_(begin), zeros_(std::min((zeros + page_ - 1) / page_ * page_, end)), end_(end),
        copy_(static_cast<char*>(std::calloc(end - begin, 1))),
        residence_(static_cast<uint8_t*>(std::malloc((end - begin) / page_ + 1))) {
    for_each_piece([](char* place, char* copy, size_t bytes) { std::memcpy(copy, place, bytes); });
  }

  void restore() const {
    for_each_piece([](char* place, char* copy, size_t bytes) { std::memcpy(place, copy, bytes); });
  }

private:
  template <typename Visit>
  void for_each_piece(Visit visit) const {
    char* const first = reinterpret_cast<char*>(begin_); // NOLINT(performance-no-int-to-ptr)
    visit(first, copy_, zeros_ - begin_);
    mincore(first + (zeros_ - begin_), end_ - zeros_, residence_);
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
