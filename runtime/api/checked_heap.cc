#include "runtime/api/checked_heap.h"

#include <algorithm>
#include <cstring>

#include <sys/mman.h>

namespace tacit::runtime {
namespace {

constexpr size_t arena_bytes = size_t{128} << 20U;
constexpr size_t margin_bytes = 32;
constexpr size_t max_heap_blocks = arena_bytes / margin_bytes;

constexpr size_t guarded_places = 8;
constexpr size_t guarded_bytes = size_t{1} << 16U; // and as many for the guard, whatever a page is

template <typename Item>
Item* map_items(size_t count) {
  return static_cast<Item*>(mmap(nullptr, count * sizeof(Item), PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
}

bool is_all(const uint8_t* begin, size_t bytes, uint8_t value) {
  return bytes == 0 || (*begin == value && std::memcmp(begin, begin + 1, bytes - 1) == 0);
}

std::span<void* const> words_of(const CheckedHeap::Block& block) {
  return {reinterpret_cast<void* const*>(block.begin), block.bytes / sizeof(void*)};
}

class SpinLock {
public:
  explicit SpinLock(std::atomic_flag& flag) : flag_(flag) {
    while (flag_.test_and_set(std::memory_order_acquire)) {
    }
  }
  ~SpinLock() { flag_.clear(std::memory_order_release); }
  SpinLock(const SpinLock&) = delete;
  SpinLock& operator=(const SpinLock&) = delete;

private:
  std::atomic_flag& flag_;
};

} // namespace

void CheckedHeap::reserve() {
  arena_ = map_items<uint8_t>(arena_bytes);
  blocks_ = map_items<Block>(max_heap_blocks);
  pending_ = map_items<Block*>(max_heap_blocks);
  guarded_ = map_items<uint8_t>(2 * guarded_places * guarded_bytes);
  for (size_t i = 0; i < guarded_places; ++i) {
    mprotect(guarded_ + (2 * i + 1) * guarded_bytes, guarded_bytes, PROT_NONE);
  }
}

void CheckedHeap::start(uint8_t paint, void (*on_fault)(abi::Fault)) {
  paint_ = paint;
  on_fault_ = on_fault;
  next_ = arena_ + margin_bytes * (1 + paint);
}

bool CheckedHeap::holds(const void* address) const {
  return arena_ != nullptr && uintptr_t(address) - uintptr_t(arena_) < arena_bytes;
}

void* CheckedHeap::allocate(size_t bytes, size_t alignment, Owner owner) {
  const SpinLock locked(lock_);
  alignment = std::max(alignment, alignof(std::max_align_t));
  // Some paints space the blocks further apart, so that differences of addresses vary between runs.
  const size_t gap =
      (alignment - uintptr_t(next_) % alignment) % alignment + paint_ % 2 * alignment;
  const auto room = static_cast<size_t>(arena_ + arena_bytes - next_);
  if (bytes > room || gap + bytes + margin_bytes > room) {
    on_fault_(abi::Fault::exhausted);
  }
  uint8_t* const begin = next_ + gap;
  std::memset(next_, paint_, gap + bytes + margin_bytes);
  next_ = begin + bytes + margin_bytes;
  blocks_[count_++] = {begin, static_cast<uint32_t>(bytes), owner, 0};
  return begin;
}

void* CheckedHeap::allocate_guarded(size_t bytes) {
  return guarded_count_ < guarded_places && bytes <= guarded_bytes
             ? guarded_ + (2 * guarded_count_++ + 1) * guarded_bytes - bytes
             : allocate(bytes, 1, Owner::caller);
}

bool CheckedHeap::is_guard(const void* address) const {
  return uintptr_t(address) - uintptr_t(guarded_) < 2 * guarded_places * guarded_bytes;
}

CheckedHeap::Block* CheckedHeap::find(const void* address) const {
  if (!holds(address)) {
    return nullptr;
  }
  const auto* byte = static_cast<const uint8_t*>(address);
  Block* after = std::ranges::upper_bound(blocks_, blocks_ + count_, byte, {}, &Block::begin);
  return after != blocks_ && byte <= after[-1].begin + after[-1].bytes ? after - 1 : nullptr;
}

void CheckedHeap::release(void* address) {
  const SpinLock locked(lock_);
  Block* block = find(address);
  if (block == nullptr || block->begin != address || block->owner != Owner::library) {
    on_fault_(abi::Fault::bad_free);
    return;
  }
  block->owner = Owner::nobody;
  std::memset(block->begin, paint_, block->bytes);
  ++releases_;
}

void CheckedHeap::reach(const void* root) {
  size_t waiting = 0;
  const auto meet = [&](const void* pointer) {
    if (Block* block = find(pointer);
        block != nullptr && block->mark != mark_ && block->owner != Owner::nobody) {
      block->mark = mark_;
      reached_begin_ = std::min(reached_begin_, uintptr_t(block->begin));
      reached_end_ = std::max(reached_end_, uintptr_t(block->begin) + block->bytes);
      pending_[waiting++] = block;
    }
  };
  meet(root);
  while (waiting > 0) {
    std::ranges::for_each(words_of(*pending_[--waiting]), meet);
  }
}

bool CheckedHeap::points_to_reached(const Block& block) const {
  return std::ranges::any_of(words_of(block), [&](const void* word) {
    const Block* target =
        uintptr_t(word) >= reached_begin_ && uintptr_t(word) <= reached_end_ ? find(word) : nullptr;
    return is_reached(target) && target->owner == Owner::library;
  });
}

bool CheckedHeap::is_reached_held() const {
  return std::ranges::any_of(blocks(), [&](const Block& each) {
    return each.owner != Owner::nobody && !is_reached(&each) && points_to_reached(each);
  });
}

void CheckedHeap::check() const {
  for (const Block& block : blocks()) {
    if (!is_all(block.begin + block.bytes, margin_bytes, paint_)) {
      on_fault_(abi::Fault::overflow);
    } else if (block.owner == Owner::nobody && !is_all(block.begin, block.bytes, paint_)) {
      on_fault_(abi::Fault::write_after_free);
    }
  }
}

} // namespace tacit::runtime
