// Counts the calls that repeat one which tacit has had already, or will have.
//
// A call is copied to the ring's backlog with a count, to which each later one with its key adds.
// So tacit gets exact numbers, and a key that is forgotten only costs one more copy.
#pragma once

#include "runtime/record/ring_writer.h"

namespace tacit::runtime {

/// All zeros is its initial state.
class CallCounts {
public:
  /// Returns false unless a call with that key is in the backlog.
  [[gnu::always_inline]] bool count(uint64_t key, const RingWriter& ring) {
    for (const Entry& entry : bucket_of(key).entries) {
      if (entry.key == key && is_in_backlog(entry)) {
        ++kept_at(entry.place - 1 - bytes_sent_, ring).count;
        return true;
      }
    }
    return false;
  }

  /// Returns whether the key had come before.
  bool remember(uint64_t key);
  /// Copies that many bytes of a call, whose key has just been remembered, to the backlog.
  void keep(uint64_t key, const abi::PlainCall& call, uint32_t bytes, RingWriter& ring);
  /// Empties the backlog into the ring.
  void send(RingWriter& ring);
  /// Call it before the first count, and whenever functions get new numbers.
  void forget();

private:
  struct Entry {
    uint64_t key;
    uint32_t generation;
    uint32_t place; ///< among all that the backlog has had, plus one; 0 if it was never there
  };
  struct alignas(abi::cache_line) Bucket {
    std::array<Entry, abi::cache_line / sizeof(Entry)> entries;
  };

  static abi::PlainCall& kept_at(uint32_t offset, const RingWriter& ring) {
    return reinterpret_cast<abi::PlainCall&>(ring.backlog().calls[offset]);
  }
  Bucket& bucket_of(uint64_t key) { return buckets_[key % buckets_.size()]; }
  [[nodiscard]] bool is_in_backlog(const Entry& entry) const {
    return entry.generation == generation_ && entry.place > bytes_sent_;
  }

  uint32_t generation_;
  uint32_t bytes_sent_; ///< of the backlog, in this generation
  std::array<Bucket, size_t{1} << 13U> buckets_;
};

} // namespace tacit::runtime
