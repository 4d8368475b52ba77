// The calls that a stream is within, and the objects that they are at work on. tacit works the same
// out from the records, but it sees none of a call that is only counted.
#pragma once

#include "abi/wire.h"

#include <algorithm>
#include <cassert>
#include <ranges>
#include <span>

namespace tacit::runtime {

struct SentFunction;

/// All zeros is its initial state.
class OpenCalls {
public:
  struct Call {
    abi::Call id;
    uint32_t function; ///< its number in the stream
    uint32_t first_object;
    uint32_t line; ///< that it last called from
    // The rest is set only if it is held.
    uint32_t place; ///< among the held calls
    const SentFunction* sent;
    uint64_t gaps; ///< of its entry: see PlainRow
  };

  /// Stands for the address of an object that a call returns.
  static constexpr uint64_t unborn = UINT64_MAX;

  void clear() {
    depth_ = object_count_ = 0;
    is_lost_ = false;
  }

  /// Calls do not nest, as with fibers, and only tacit can follow them. This lasts for the run.
  void lose_track() {
    clear();
    is_lost_ = true;
  }

  [[nodiscard]] bool has_room() const { return !is_lost_ && depth_ < max_depth; }
  [[nodiscard]] bool is_on_top(abi::Call id) const {
    return depth_ != 0 && calls_[depth_ - 1].id == id;
  }
  [[nodiscard]] Call* top() { return depth_ == 0 ? nullptr : &calls_[depth_ - 1]; }

  [[nodiscard]] const Call* caller() const { return depth_ < 2 ? nullptr : &calls_[depth_ - 2]; }

  [[nodiscard]] bool has(abi::Call id) const {
    const auto open = std::span(calls_).first(depth_) | std::views::reverse;
    return std::ranges::find(open, id, &Call::id) != open.end();
  }

  /// Forgets the calls above that one. Null if it is not here.
  Call* return_to(abi::Call id) {
    return is_on_top(id) ? top() : is_lost_ ? nullptr : search_for(id);
  }

  /// The line that the next call is made from. It is the last one unless `line` says otherwise.
  uint32_t call_from(uint32_t line) {
    if (depth_ == 0) {
      return line;
    }
    uint32_t& last = calls_[depth_ - 1].line;
    return line != 0 ? last = line : last;
  }

  /// Its objects are added next.
  Call& push(abi::Call id, uint32_t function) {
    assert(has_room() && "the caller asks for room first");
    Call& call = calls_[depth_++];
    call.id = id;
    call.function = function;
    call.first_object = object_count_;
    call.line = 0;
    return call;
  }

  void add_object(uint64_t type, uint64_t address) { objects_[object_count_++] = {type, address}; }
  [[gnu::always_inline]] void pop() {
    assert(depth_ > 0 && "a call is open");
    object_count_ = calls_[--depth_].first_object;
  }

  /// Whether a call below the top one is at work on it.
  [[nodiscard]] bool is_in_use(uint64_t type, uint64_t address) const {
    const uint32_t end = calls_[depth_ - 1].first_object;
    for (uint32_t i = end - std::min<uint32_t>(end, abi::nesting_horizon); i < end; ++i) {
      if (objects_[i].address == address && objects_[i].type == type) {
        return true;
      }
    }
    return false;
  }

private:
  struct Object {
    uint64_t type;
    uint64_t address;
  };

  static constexpr uint32_t max_depth = 1U << 13U;

  [[gnu::noinline]] Call* search_for(abi::Call id) {
    if (depth_ == max_depth && id > top()->id) {
      return nullptr; // there was no room for it
    }
    if (!has(id)) {
      lose_track(); // tacit brings it back, with its callers and their objects
      return nullptr;
    }
    while (top()->id != id) {
      pop();
    }
    return top();
  }

  uint32_t depth_;
  uint32_t object_count_;
  bool is_lost_;
  std::array<Call, max_depth> calls_;
  std::array<Object, max_depth * abi::CallShape::max_objects> objects_;
};

} // namespace tacit::runtime
