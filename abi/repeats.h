// What lets a program keep a call that only repeats an earlier one, and send a count instead.
//
// `learn` and `check` describe each function to the runtime anew (see Choices), with a CallShape.
// Such a function's values travel as *plain rows*. A row's *part* is a word for each variable, and
// then a Presence for each, up to a whole word. A sequence's word is its size, and the elements of
// those that are present follow the part. tacit keeps its rows in the same form.
#pragma once

#include "abi/probes.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace tacit::abi {

constexpr size_t words_in_part(size_t variables) {
  return variables + (variables + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

/// Eight times Presence::present. It also pads a part.
inline constexpr uint64_t all_present = 0x0101'0101'0101'0101;

/// One call. Its *words* follow: the exit's part, and then the entry's. After those come the
/// entry's elements, and the exit's if it has returned.
struct PlainCall {
  Call id;
  uint64_t count;    ///< of the calls that it stands for, once it has returned
  uint32_t bytes;    ///< of all that; the next call is aligned
  uint32_t function; ///< its number in the stream
  uint32_t line;     ///< as in an entry
  uint16_t due;      ///< a bit for each object that no outer call was at work on
  uint16_t site;

  [[nodiscard]] uint32_t stride() const { return __builtin_align_up(bytes, alignof(PlainCall)); }
};

/// An array that lies after this, in memory that each process maps at its own address.
template <typename T>
struct RelativeArray {
  uint32_t offset;
  uint32_t size;

  [[nodiscard]] std::span<const T> get() const {
    return {reinterpret_cast<const T*>(reinterpret_cast<const char*>(this) + offset), size};
  }
};

/// What tells one call of a function from another, besides its return site, its due objects and
/// which values are present. Calls with one key teach tacit the same.
struct CallKey {
  /// `factor * ((word & mask) ^ flip)`, in 128 bits. Flipping bits gives a value or a factor its
  /// sign, and its sum's constant makes up for the rest.
  struct Addend {
    uint64_t mask;
    uint64_t flip;
    uint32_t factor;
    uint16_t word;
  };
  struct Sum {
    __int128 constant;
    uint32_t addends; ///< it takes the next so many
  };
  struct Sequence {
    enum class Role : uint8_t { ignored, values, addresses };

    uint32_t presence; ///< the byte among the words
    uint16_t word;
    uint8_t width;
    Role role;
  };

  RelativeArray<uint16_t> values;    ///< words that count as they are
  RelativeArray<uint16_t> addresses; ///< words that count by which of them are equal or null
  RelativeArray<Sum> sums;           ///< each counts by its sign
  RelativeArray<Addend> addends;
  /// In the order of their elements. If it is empty, all elements count as they are.
  RelativeArray<Sequence> sequences;
};

struct alignas(CallKey::Sum) CallShape {
  static constexpr size_t max_objects = 4;
  static constexpr uint16_t none = UINT16_MAX;
  /// A function with more, on entry and exit together, has all its calls sent in full.
  static constexpr size_t max_variables = 4096;

  /// One that the function works on.
  struct Object {
    uint64_t type;
    uint16_t address; ///< its word in the entry's part, or `none` if it is returned
    uint16_t result;  ///< its word in the exit's part, if it is returned
    bool is_watched;  ///< tacit must hear of every Use
  };

  uint32_t calls_in_full; ///< in each run, before repeats are counted
  uint16_t entry_variables;
  uint16_t exit_variables;
  uint32_t fixed_bytes; ///< of a PlainCall without elements
  uint8_t object_count;
  /// It has no variables, and its samples are not wanted. After those first calls, tacit hears only
  /// of one that leaves by a new return site, or that is the caller of one that is sent.
  bool is_bare;
  bool is_watched;      ///< any of its objects is
  bool returns_watched; ///< any of those is returned
  bool needs_callers;   ///< the first call with each key is sent in full
  RelativeArray<Step> entry_steps;
  /// Of a held call. They leave out the values that a pure function cannot have changed, which
  /// tacit takes from the entry.
  RelativeArray<Step> exit_steps;
  CallKey key;
  std::array<Object, max_objects> objects;
  RelativeArray<char> description; ///< see Function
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

} // namespace tacit::abi
