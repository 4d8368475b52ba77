// A snapshot of the objects that a call's variables lead to, with the links between them.
//
// The walk is breadth first, and has two phases. The *near* phase follows the objects whose links
// the call touched, and two links further, so it costs no more than the call did. The second phase
// covers the rest, for as long as its budget lasts.
#pragma once

#include "abi/objects.h"
#include "runtime/memory/memory.h"
#include "runtime/memory/tables.h"

#include <span>

namespace tacit::runtime {

/// The low half counts the threads that may be changing linked objects, and the high half how often
/// one began to. A walk is discarded if this changes during it.
inline constinit std::atomic<uint64_t> writing_threads = 0;

/// Its initial state is all zeros.
class Graph {
public:
  using Number = uint32_t;
  // The targets of links that do not lead to an object.
  static constexpr Number nowhere = UINT32_MAX;     ///< it is null
  static constexpr Number invalid = UINT32_MAX - 1; ///< it is unset, or its target is freed or wild
  static constexpr Number unseen = UINT32_MAX - 2;  ///< it was not followed

  /// The last segment of the path to an object: one field, followed `repeats` times.
  struct PathSegment {
    Number from = nowhere; ///< `nowhere` at an anchor
    uint32_t repeats = 1;
    uint32_t index = 0; ///< of an element
    const abi::LinkedField* field = nullptr;
    const abi::Anchor* anchor = nullptr;
  };

  struct Object {
    uintptr_t address;
    const abi::LinkedType* type;
    uint32_t first_slot;
    uint8_t margin; ///< how many more links the near phase follows from here
    bool has_links; ///< its links have been followed
    PathSegment segment;
  };

  /// One field of one object.
  struct Slot {
    uint64_t value; ///< as a sample holds it
    Number target;
  };

  /// What the call touched: those addresses in `times` with a time of `since` or later.
  struct Touched {
    const Map<uint64_t>* times;
    uint64_t since;
  };

  /// Links to the `busy` types are not followed. `writers` is what `writing_threads` must stay.
  void begin(const abi::TypeSet& busy, uint64_t writers);
  void add_anchor(const abi::Anchor& anchor, const uint8_t* frame);
  void walk_near(Touched touched);
  /// Returns what is left of `steps`.
  uint64_t walk_on(uint64_t steps);
  /// Whether no link or element is left to follow.
  [[nodiscard]] bool is_complete() const { return is_complete_; }
  [[nodiscard]] bool is_disturbed() const { return writing_threads.load() != writers_; }

  [[nodiscard]] Number size() const { return static_cast<Number>(objects_.size()); }
  const Object& operator[](Number number) const { return objects_[number]; }
  /// Whether its links were followed, and it is no copy that was passed by value.
  [[nodiscard]] bool is_sample(Number number) const {
    const Object& object = objects_[number];
    return object.has_links && (object.segment.from != nowhere || !object.segment.anchor->is_copy);
  }
  [[nodiscard]] const Slot& slot(Number number, uint32_t field) const {
    return slots_[objects_[number].first_slot + field];
  }
  /// Writes the object's path as C would, but with `->next{40}` for repeats and a gap in a long
  /// path.
  void write_path(Number number, std::span<char> out) const;

  Memory& memory() { return memory_; }
  void release();

private:
  /// Where the elements of a field are.
  struct Elements {
    uintptr_t first = 0;
    uint64_t count = 0;
  };

  Number find_or_read(uintptr_t address, const abi::LinkedType& type, const PathSegment& segment);
  bool read_fields(uintptr_t address, const abi::LinkedType& type);
  [[nodiscard]] PathSegment segment_from(Number from, const abi::LinkedField& field) const;
  Elements elements_of(Number number, uint32_t field);
  /// Follows at most `most_elements` of each field. Returns the number of steps that it took.
  template <typename Reach>
  uint64_t follow_links(Number number, uint64_t most_elements, Reach reach);
  void widen_margin(Number number, uint8_t margin);

  Vector<Object> objects_;
  Vector<Slot> slots_;
  Vector<Number> queue_;
  Map<Number> numbers_; ///< by address and type
  abi::TypeSet busy_;
  uint64_t writers_;
  bool is_complete_;
  bool has_more_elements_; ///< some object has elements that were not followed
  Memory memory_;
};

inline bool is_object(Graph::Number number) {
  return number < Graph::unseen;
}

} // namespace tacit::runtime
