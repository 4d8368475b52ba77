#include "runtime/record/call_counts.h"

#include "runtime/memory/system.h"

#include <algorithm>
#include <cassert>

namespace tacit::runtime {

namespace {

/// What one notice can hold.
constexpr size_t max_piece_bytes = abi::max_record_bytes - 2 * base::max_varint_bytes;

} // namespace

bool CallCounts::remember(uint64_t key) {
  const auto worth = [&](const Entry& entry) {
    return entry.generation != generation_ ? 0 : is_in_backlog(entry) ? 2 : 1;
  };
  Bucket& bucket = bucket_of(key);
  // Among equals the key chooses, so that no entry is always the one to go.
  Entry* least = &bucket.entries[(key >> 32U) % bucket.entries.size()];
  for (Entry& entry : bucket.entries) {
    if (entry.key == key && entry.generation == generation_) {
      return true;
    }
    least = worth(entry) < worth(*least) ? &entry : least;
  }
  *least = {key, generation_, 0};
  return false;
}

void CallCounts::keep(uint64_t key, const abi::PlainCall& call, uint32_t bytes, RingWriter& ring) {
  std::atomic<uint32_t>& used = ring.ring().call_bytes;
  if (used.load(std::memory_order_relaxed) + bytes > abi::Backlog::max_call_bytes) {
    send(ring);
  }
  const uint32_t offset = used.load(std::memory_order_relaxed);
  assert(offset % alignof(abi::PlainCall) == 0 && "each call of the backlog is aligned");
  abi::PlainCall& kept = kept_at(offset, ring);
  copy_bytes(reinterpret_cast<uint8_t*>(&kept), reinterpret_cast<const uint8_t*>(&call), bytes);
  kept.count = 1;
  kept.bytes = bytes;
  used.store(offset + kept.stride(), std::memory_order_release);
  for (Entry& entry : bucket_of(key).entries) {
    entry.place = entry.key == key ? bytes_sent_ + offset + 1 : entry.place;
  }
}

void CallCounts::send(RingWriter& ring) {
  abi::Ring& shared = ring.ring();
  const uint32_t bytes = shared.call_bytes;
  // The ring is no larger than the backlog, so the thread may wait here, and may end meanwhile.
  for (uint32_t begin = shared.call_bytes_sent, end = begin; begin < bytes; begin = end) {
    while (end < bytes && end + kept_at(end, ring).stride() - begin <= max_piece_bytes) {
      end += kept_at(end, ring).stride();
    }
    if (uint8_t* out = ring.reserve()) {
      out = put_sized(abi::put_notice(out, abi::Notice::repeats),
                      {&ring.backlog().calls[begin], end - begin});
      shared.call_bytes_sent = end; // first, since a thread most often ends in a system call
      ring.commit(out);
    }
  }
  shared.call_bytes = 0;
  shared.call_bytes_sent = 0;
  bytes_sent_ += bytes;
  if (bytes_sent_ > INT32_MAX) {
    forget();
  }
}

void CallCounts::forget() {
  ++generation_;
  bytes_sent_ = 0;
}

} // namespace tacit::runtime
