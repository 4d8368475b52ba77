// Containers for the runtime, which may not call the program's malloc. All zeros is an empty one.
#pragma once

#include "runtime/memory/system.h"

#include <algorithm>

namespace tacit::runtime {

/// An observation with a gap in it would pass for a whole one, so the process ends instead.
template <typename T>
T* map_or_trap(size_t count) {
  T* memory = map_memory<T>(count * sizeof(T));
  if (memory == nullptr) {
    __builtin_trap();
  }
  return memory;
}

/// Adds a value to a hash, well enough for the hash alone to tell things apart.
inline uint64_t mixed(uint64_t hash, uint64_t value) {
  constexpr uint64_t odd = 0x9E37'79B9'7F4A'7C15;
  const auto product = static_cast<unsigned __int128>((hash + odd) ^ value) * odd;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64U);
}

template <typename T>
class Vector {
public:
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] T* begin() const { return items_; }
  [[nodiscard]] T* end() const { return items_ + size_; }
  T& operator[](size_t index) const { return items_[index]; }
  [[nodiscard]] T& back() const { return items_[size_ - 1]; }

  T& push(const T& item) {
    if (size_ == capacity_) [[unlikely]] {
      grow();
    }
    return items_[size_++] = item;
  }
  void shrink_to(size_t size) { size_ = size; }
  void release() {
    system_call(SYS_munmap, items_, capacity_ * sizeof(T));
    *this = {};
  }

private:
  [[gnu::noinline]] void grow() {
    const size_t capacity = std::max(2 * capacity_, page_bytes / sizeof(T));
    T* items = map_or_trap<T>(capacity);
    std::copy_n(items_, size_, items);
    system_call(SYS_munmap, items_, capacity_ * sizeof(T));
    items_ = items;
    capacity_ = capacity;
  }

  T* items_;
  size_t size_;
  size_t capacity_;
};

/// From words to values, with open addressing. Clearing it takes constant time.
template <typename T>
class Map {
public:
  [[nodiscard]] size_t size() const { return size_; }

  [[nodiscard]] T* find(uint64_t key) const {
    Entry* entry = size_ == 0 ? nullptr : &place_of(key);
    return entry != nullptr && is_used(*entry) ? &entry->value : nullptr;
  }
  [[nodiscard]] bool contains(uint64_t key) const { return find(key) != nullptr; }

  /// A new value is all zeros. The reference lasts until the next key is added.
  T& operator[](uint64_t key) {
    if (2 * size_ >= capacity_) [[unlikely]] {
      grow();
    }
    Entry& entry = place_of(key);
    if (!is_used(entry)) {
      entry = {key, clearings_ + 1, T{}};
      ++size_;
    }
    return entry.value;
  }

  void erase(uint64_t key) {
    if (!contains(key)) {
      return;
    }
    // Later entries of the same cluster move up, unless that would put them before their start.
    size_t hole = static_cast<size_t>(&place_of(key) - entries_);
    for (size_t at = wrap(hole + 1); is_used(entries_[at]); at = wrap(at + 1)) {
      if (wrap(at - start_of(entries_[at].key)) >= wrap(at - hole)) {
        entries_[hole] = entries_[at];
        hole = at;
      }
    }
    entries_[hole].generation = 0;
    --size_;
  }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (size_t i = 0; i < capacity_; ++i) {
      if (is_used(entries_[i])) {
        visit(entries_[i].key, entries_[i].value);
      }
    }
  }

  void clear() {
    ++clearings_;
    size_ = 0;
  }
  void release() {
    system_call(SYS_munmap, entries_, capacity_ * sizeof(Entry));
    *this = {};
  }

private:
  struct Entry {
    uint64_t key;
    uint32_t generation;
    T value;
  };

  [[nodiscard]] bool is_used(const Entry& entry) const {
    return entry.generation == clearings_ + 1;
  }
  [[nodiscard]] size_t wrap(size_t index) const { return index & (capacity_ - 1); }
  [[nodiscard]] size_t start_of(uint64_t key) const {
    return wrap((key * 0x9E37'79B9'7F4A'7C15) >> 32U);
  }
  [[nodiscard]] Entry& place_of(uint64_t key) const {
    size_t at = start_of(key);
    while (is_used(entries_[at]) && entries_[at].key != key) {
      at = wrap(at + 1);
    }
    return entries_[at];
  }

  [[gnu::noinline]] void grow() {
    constexpr size_t least_capacity = 128;
    Map old = *this;
    capacity_ = std::max(2 * capacity_, least_capacity);
    entries_ = map_or_trap<Entry>(capacity_);
    old.for_each(
        [this](uint64_t key, const T& value) { place_of(key) = {key, clearings_ + 1, value}; });
    old.release();
  }

  Entry* entries_;
  size_t capacity_;
  size_t size_;
  uint32_t clearings_;
};

struct Nothing {};
using Set = Map<Nothing>;

} // namespace tacit::runtime
