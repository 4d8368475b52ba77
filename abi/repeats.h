// What lets a program keep a call that only repeats an earlier one, and send a count instead.
//
// `learn` and `check` describe each function to the runtime anew (see Choices), with a RowShape.
// Such a function's values travel as a *plain row*: a word for each scalar, at its step's slot, and
// then for each variable in turn a Presence, or the whole sequence. Unlike differences from the
// last values, a plain row can be hashed, taken back or sent later.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace tacit::abi {

/// Lies just before the Function that it is for.
struct alignas(uint64_t) RowShape {
  static constexpr size_t max_objects = 4;
  static constexpr uint16_t none = UINT16_MAX;

  /// One that the function works on.
  struct Object {
    uint64_t type;
    uint16_t address; ///< its slot on entry, or `none` if it is returned
    uint16_t result;  ///< its slot on exit, if it is returned
    bool is_watched;  ///< tacit must hear of every Use
  };
  struct Row {
    uint16_t words;
    uint16_t addresses;     ///< they have the first slots
    bool has_address_lists; ///< the steps for those have a slot other than 0
  };

  uint32_t calls_in_full; ///< in each run, before repeats are counted
  uint8_t object_count;
  /// It calls nothing, and its samples are not wanted. After those calls, tacit hears only of one
  /// that leaves by a new return site.
  bool may_be_silent;
  bool is_watched;      ///< any of its objects is
  bool returns_watched; ///< any of those is returned
  Row entry;
  Row exit;
  std::array<Object, max_objects> objects;
};

/// A function was applied to an object, or returned it, in a call that tacit may never see.
/// If a heap block was `freed`, `pointer` is its start and `call` is its size.
struct Use {
  enum class Kind : uint8_t { applied, applied_within_maker, returned, freed };

  uint64_t pointer;
  uint64_t call;
  uint32_t function; ///< its number in the stream
  uint32_t caller;   ///< the same plus one, or 0
  uint32_t line;     ///< as in an entry
  uint8_t object;
  Kind kind;
};

/// A call and how often it came again. Its entry's and its exit's plain rows follow.
struct RepeatedCall {
  uint64_t count;
  uint32_t bytes; ///< up to the next, which is aligned
  uint32_t function;
  uint16_t due; ///< a bit for each object that no outer call was at work on
  uint16_t site;
};

/// What a thread has not sent yet. It lies in shared memory, so tacit takes it however the thread
/// ends. Its Ring says how much is in use.
struct Backlog {
  static constexpr size_t max_uses = 2048;
  static constexpr size_t max_call_bytes = size_t{2} << 20U;

  std::array<Use, max_uses> uses;
  alignas(RepeatedCall) std::array<uint8_t, max_call_bytes> calls;
};

} // namespace tacit::abi
