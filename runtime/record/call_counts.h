// Counts the calls that repeat one which tacit has had already.
//
// The first call with some values is sent, and only its hash is remembered. The second is copied to
// the ring's backlog with a count, to which each later one adds. So tacit gets every distinct call
// and exact numbers, and a hash that is forgotten only costs the sending of a call once more.
#pragma once

#include "runtime/record/ring_writer.h"

namespace tacit::runtime {

/// All zeros is its initial state.
class CallCounts {
public:
  struct Call {
    uint64_t hash;
    abi::RepeatedCall head;
    std::span<const uint8_t> entry;
    std::span<const uint8_t> exit;
  };

  /// Returns false if the call must be sent.
  [[gnu::always_inline]] bool count(const Call& call, RingWriter& ring) {
    Bucket& bucket = buckets_[call.hash % buckets_.size()];
    for (Entry& entry : bucket.entries) {
      if (entry.hash == call.hash && entry.generation == generation_) {
        if (entry.place <= bytes_sent_) [[unlikely]] {
          return keep(call, entry, ring);
        }
        ++kept_at(entry.place - 1 - bytes_sent_, ring).count;
        return true;
      }
    }
    remember(call.hash, bucket);
    return false;
  }

  /// Whether a call has found no room in the backlog.
  [[nodiscard]] bool is_full() const { return is_full_; }

  /// Empties the backlog into the ring.
  void send(RingWriter& ring);
  /// Call it before the first count, and whenever functions get new numbers.
  void forget();

private:
  struct Entry {
    uint64_t hash;
    uint32_t generation;
    uint32_t place; ///< among all that the backlog has had, plus one; 0 if it came only once
  };
  struct alignas(abi::cache_line) Bucket {
    std::array<Entry, abi::cache_line / sizeof(Entry)> entries;
  };

  static abi::RepeatedCall& kept_at(uint32_t offset, const RingWriter& ring) {
    return reinterpret_cast<abi::RepeatedCall&>(ring.backlog().calls[offset]);
  }

  void remember(uint64_t hash, Bucket& bucket) const;
  bool keep(const Call& call, Entry& entry, RingWriter& ring);

  uint32_t generation_;
  uint32_t bytes_sent_; ///< of the backlog, in this generation
  bool is_full_;
  std::array<Bucket, size_t{1} << 15U> buckets_;
};

} // namespace tacit::runtime
