// The heap of one sequence of calls. It never reuses an address, and fills unset memory, freed
// memory and a red zone after each block with a pattern, the *paint*. A write there is detected at
// the end. A read there makes the results depend on the paint, which the search detects by running
// the sequence again with another.
#pragma once

#include "abi/interpreter.h"

#include <atomic>
#include <span>

namespace tacit::runtime {

class CheckedHeap {
public:
  /// The `caller`'s blocks stand for the variables of a test, which the library may not free.
  enum class Owner : uint8_t { library, caller, nobody };

  struct Block {
    uint8_t* begin;
    uint32_t bytes;
    Owner owner;
    uint32_t mark;
  };

  /// Call it once, before any process of a sequence is forked.
  void reserve();
  /// `on_fault` does not return.
  void start(uint8_t paint, void (*on_fault)(abi::Fault));
  [[nodiscard]] bool is_started() const { return on_fault_ != nullptr; }
  [[nodiscard]] bool holds(const void* address) const;

  void* allocate(size_t bytes, size_t alignment, Owner owner);
  /// Allocates a block for the caller that ends at a guard page, for as long as such places are
  /// left.
  void* allocate_guarded(size_t bytes);
  [[nodiscard]] bool is_guard(const void* address) const;
  void release(void* address);
  /// The block that the address is in, or at the end of.
  [[nodiscard]] Block* find(const void* address) const;
  [[nodiscard]] std::span<Block> blocks() const { return {blocks_, count_}; }
  [[nodiscard]] size_t releases() const { return releases_; }
  [[nodiscard]] size_t used_bytes() const { return static_cast<size_t>(next_ - arena_); }

  /// Restarts the count of calls to malloc, calloc and realloc from 1. The call with that number
  /// will fail.
  void refuse_request(uint32_t number) {
    requests_ = 0;
    refused_ = number;
  }
  bool admits_request() { return ++requests_ != refused_; }
  [[nodiscard]] uint32_t requests() const { return requests_; }

  /// Marks all blocks that are reachable from the pointer.
  void reach(const void* root);
  void clear_marks() {
    ++mark_;
    reached_begin_ = UINTPTR_MAX;
    reached_end_ = 0;
  }
  [[nodiscard]] bool is_reached(const Block* block) const {
    return block != nullptr && block->mark == mark_;
  }
  /// Whether the block points to one of the library's that is marked.
  [[nodiscard]] bool points_to_reached(const Block& block) const;
  /// Whether some block that is not marked does.
  [[nodiscard]] bool is_reached_held() const;
  /// Reports a fault if any paint was overwritten.
  void check() const;

private:
  uint8_t* arena_;
  uint8_t* next_;
  uint8_t* guarded_;
  size_t guarded_count_;
  Block* blocks_;
  Block** pending_;
  size_t count_;
  size_t releases_;
  uint32_t requests_;
  uint32_t refused_;
  uint32_t mark_;
  uintptr_t reached_begin_; ///< the marked blocks are between these
  uintptr_t reached_end_;
  uint8_t paint_;
  void (*on_fault_)(abi::Fault);
  std::atomic_flag lock_;
};

inline constinit CheckedHeap checked_heap{};

} // namespace tacit::runtime
