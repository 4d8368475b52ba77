// Reads that cannot crash the program. Live heap blocks, the thread's own stack and the data of
// instrumented files are read directly. Any other address is copied, in a way that fails
// gracefully; see pages.h.
#pragma once

#include "runtime/memory/guards.h"
#include "runtime/memory/pages.h"
#include "runtime/memory/shadow.h"
#include "runtime/memory/system.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace tacit::runtime {

/// Makes the executable or library around `anchor` readable directly, until it is forgotten.
void trust_image(const void* anchor);
void forget_image(const void* anchor);
/// Whether a probe may read some of those bytes without a copy.
bool may_be_read_directly(uintptr_t begin, size_t bytes);

/// What is known of the memory at an address.
struct Extent {
  size_t bytes = 0;    ///< no object there goes on for longer
  bool exact = false;  ///< the heap block or array ends just there
  bool direct = false; ///< all of it is safe to read without a copy
};

/// One thread's reader. All zeros is its initial state.
class Memory {
public:
  /// Begins a sample. Stack below `frame` is dead, and earlier views are void.
  void begin(uintptr_t frame) {
    copied_ = 0;
    go_on(frame);
  }

  /// The same, but the latest views stay valid.
  void go_on(uintptr_t frame) {
    if (copied_ > copy_capacity / 2) {
      copied_ = 0;
    }
    frame_ = frame;
    if (!is_on_own_stack(frame)) [[unlikely]] {
      learn_stack(frame);
      frame_ = is_on_own_stack(frame) ? frame : 0;
    }
  }
  /// The same for one who makes no copies. Returns false, and does nothing, off the known stack.
  bool try_to_go_on(uintptr_t frame) {
    if (!is_on_own_stack(frame)) {
      return false;
    }
    frame_ = frame;
    return true;
  }
  /// As far down as samples have shown the thread's stack to go.
  [[nodiscard]] bool is_on_own_stack(uintptr_t address) const {
    return address - stack_low_ < stack_top_ - stack_low_;
  }
  [[nodiscard, gnu::always_inline]] Extent extent(uintptr_t address) const {
    const Block block = find_block(address);
    const auto remaining = static_cast<size_t>(std::max<int64_t>(block.remaining, 0));
    if (block.region == Region::heap) {
      return {.bytes = remaining, .exact = true, .direct = true};
    }
    if (is_in_live_frame(address)) {
      const bool is_exact = block.region == Region::array && remaining - 1 < stack_top_ - address;
      return {
          .bytes = is_exact ? remaining : stack_top_ - address, .exact = is_exact, .direct = true};
    }
    return extent_off_heap(address, block.region, remaining);
  }
  /// The bytes at `address`, or a copy of them, or null if they are not all there.
  const uint8_t* view(uintptr_t address, size_t bytes, const Extent& extent) {
    const uint8_t* direct = view_in_place(address, bytes, extent);
    return direct != nullptr ? direct : view_with_care(address, bytes, extent);
  }
  /// The same, but null unless that is quick and needs no copy.
  static const uint8_t* view_in_place(uintptr_t address, size_t bytes, const Extent& extent) {
    return extent.direct && bytes - 1 < extent.bytes && is_surely_unguarded(address, bytes)
               ? at_address(address)
               : nullptr;
  }
  [[gnu::always_inline]] const uint8_t* view(uintptr_t address, size_t bytes) {
    return view(address, bytes, find_block(address));
  }
  [[gnu::always_inline]] const uint8_t* view(uintptr_t address, size_t bytes, Block block) {
    if (is_live(address, bytes, block) && is_surely_unguarded(address, bytes)) [[likely]] {
      return at_address(address);
    }
    return address == 0 ? nullptr : view_with_care(address, bytes);
  }
  /// Whether those bytes are within a heap block, or an object on the thread's stack.
  [[nodiscard, gnu::always_inline]] bool is_live(uintptr_t address, size_t bytes,
                                                 Block block) const {
    const bool is_on_stack = is_in_live_frame(address) && bytes <= stack_top_ - address;
    return block.region == Region::unknown ? is_on_stack
                                           : block.remaining >= static_cast<int64_t>(bytes) &&
                                                 (block.region == Region::heap || is_on_stack);
  }
  /// How far that can be read with no more thought: at least `bytes`, or 0.
  [[nodiscard, gnu::always_inline]] size_t readable_in_place(uintptr_t address,
                                                             size_t bytes) const {
    // The entries of a block that has grown do not say that it is live.
    const Block block = shadow::entry_at(address);
    if (!is_live(address, bytes, block) || !is_surely_unguarded(address, bytes)) {
      return 0;
    }
    const auto rest = static_cast<size_t>(block.remaining);
    const bool is_whole = block.region == Region::heap ||
                          (block.region == Region::array && rest <= stack_top_ - address);
    return is_whole && is_surely_unguarded(address, rest) ? rest : bytes;
  }
  [[nodiscard]] bool is_copy(const uint8_t* view) const {
    return address_of(view) - address_of(copies_.data()) < copy_capacity;
  }
  /// A view that lasts only until the next one, and takes up no room.
  template <typename... Arguments>
  [[gnu::always_inline]] const uint8_t* peek(const Arguments&... arguments) {
    const size_t copied = copied_;
    const uint8_t* result = view(arguments...);
    copied_ = copied;
    return result;
  }
  /// What the step's variable has lately spent on long walks; see long_sizes.h.
  uint32_t& walk_cost_of(const abi::Step& step) { return walk_costs_[step.account]; }
  /// Forgets the arrays in frames below `frame`, which longjmp has left.
  void forget_dead_arrays(uintptr_t frame) const;

private:
  [[nodiscard]] bool is_in_live_frame(uintptr_t address) const {
    return frame_ != 0 && address >= frame_ && address < stack_top_;
  }
  void learn_stack(uintptr_t frame);
  [[nodiscard]] Extent extent_off_heap(uintptr_t address, Region region, size_t remaining) const;
  const uint8_t* view_with_care(uintptr_t address, size_t bytes);
  const uint8_t* view_with_care(uintptr_t address, size_t bytes, const Extent& extent);

  static constexpr size_t copy_capacity = size_t{1} << 20U;

  uintptr_t frame_; ///< 0 while running on another stack, such as a fiber's
  uintptr_t stack_top_;
  uintptr_t stack_low_;   ///< from here to the top is known to be readable
  uintptr_t stack_floor_; ///< the stack does not reach down to here
  size_t copied_;
  std::array<uint32_t, UINT16_MAX + 1> walk_costs_;
  std::array<uint8_t, copy_capacity> copies_;
};

} // namespace tacit::runtime
