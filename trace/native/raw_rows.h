// Samples of one point as the decoder leaves them: row by row, with values still in their wire
// form. Decoding must go record by record, so it does as little as it can, and the rows are turned
// into columns later and in parallel.
#pragma once

#include "abi/repeats.h"
#include "trace/model/run.h"

#include <algorithm>
#include <memory>
#include <span>

namespace tacit::trace {

/// A buffer of plain values that grows without writing to its new part.
template <typename T>
class Buffer {
public:
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] T* data() const { return items_.get(); }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  T& operator[](size_t index) const { return data()[index]; }
  [[nodiscard]] T& back() const { return data()[size_ - 1]; }
  [[nodiscard]] std::span<const T> from(size_t first) const {
    return {data() + first, size_ - first};
  }
  void truncate(size_t size) { size_ = size; }

  /// Returns the first of `count` more items.
  T* extend(size_t count) {
    if (size_ + count > capacity_) {
      reserve(2 * (size_ + count));
    }
    size_ += count;
    return data() + size_ - count;
  }

  [[gnu::noinline]] void reserve(size_t capacity) {
    Items larger(static_cast<T*>(::operator new(capacity * sizeof(T))));
    std::uninitialized_copy_n(data(), size_, larger.get());
    items_ = std::move(larger);
    capacity_ = capacity;
  }

private:
  struct Free {
    void operator()(T* items) const { ::operator delete(items); }
  };
  using Items = std::unique_ptr<T, Free>;

  Items items_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

inline void append(Buffer<char>& to, std::span<const char> bytes) {
  if (!bytes.empty()) {
    std::ranges::copy(bytes, to.extend(bytes.size()));
  }
}

/// A few words are copied sooner than memmove is called, and they have only just been stored.
[[clang::no_builtin("memcpy", "memmove")]] inline void append(Buffer<int64_t>& to,
                                                              std::span<const int64_t> from) {
  int64_t* words = to.extend(from.size());
#pragma clang loop vectorize(disable) unroll(disable)
  for (size_t i = 0; i < from.size(); ++i) {
    words[i] = from[i];
  }
}

using abi::words_in_part;

struct RawRows {
  PointPtr point;
  /// A row has a part for this many variables, and then one for this many values on entry. Those
  /// that are omitted have no cell.
  size_t own = 0;
  size_t from_entry = 0;
  /// A sequence's word is its size. A present one's elements follow the earlier ones' in
  /// `elements`.
  Buffer<int64_t> words;
  Buffer<char> elements;
  Buffer<Event> events;
  Buffer<uint64_t> weights; ///< see Block
  bool has_gaps = false;    ///< whether anything may be other than present

  [[nodiscard]] size_t stride() const { return words_in_part(own) + words_in_part(from_entry); }
};

struct Batch {
  std::vector<RawRows> rows;
  std::vector<Transfer> transfers;

  [[nodiscard]] bool empty() const { return rows.empty() && transfers.empty(); }
};

/// Hands on the rows as blocks, and the samples of types that they hold. Each point's blocks go in
/// order, and different points go in parallel.
void deliver(const Batch& batch, RunConsumer& consumer);

} // namespace tacit::trace
