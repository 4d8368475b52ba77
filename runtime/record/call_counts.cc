#include "runtime/record/call_counts.h"

#include "runtime/memory/system.h"

#include <algorithm>
#include <cassert>

namespace tacit::runtime {

namespace {

/// What one notice can hold.
constexpr size_t max_piece_bytes = abi::max_record_bytes - 2 * base::max_varint_bytes;

} // namespace

void CallCounts::remember(uint64_t hash, Bucket& bucket) const {
  const auto worth = [&](const Entry& entry) {
    return entry.generation != generation_ ? 0 : entry.place <= bytes_sent_ ? 1 : 2;
  };
  // Among equals the hash chooses, so that no entry is always the one to go.
  Entry* least = &bucket.entries[(hash >> 32U) % bucket.entries.size()];
  for (Entry& entry : bucket.entries) {
    least = worth(entry) < worth(*least) ? &entry : least;
  }
  *least = {hash, generation_, 0};
}

bool CallCounts::keep(const Call& call, Entry& entry, RingWriter& ring) {
  const size_t bytes = __builtin_align_up(sizeof call.head + call.entry.size() + call.exit.size(),
                                          alignof(abi::RepeatedCall));
  const uint32_t offset = ring.ring().call_bytes.load(std::memory_order_relaxed);
  if (bytes > abi::max_held_bytes) {
    return false;
  }
  if (offset + bytes > abi::Backlog::max_call_bytes) {
    is_full_ = true;
    return false;
  }
  assert(offset % alignof(abi::RepeatedCall) == 0 && "each call of the backlog is aligned");
  abi::RepeatedCall& kept = kept_at(offset, ring) = call.head;
  kept.count = 1;
  kept.bytes = static_cast<uint32_t>(bytes);
  auto* rows = reinterpret_cast<uint8_t*>(&kept + 1);
  copy_bytes(rows, call.entry.data(), call.entry.size());
  copy_bytes(rows + call.entry.size(), call.exit.data(), call.exit.size());
  ring.ring().call_bytes.store(offset + kept.bytes, std::memory_order_release);
  entry.place = bytes_sent_ + offset + 1;
  return true;
}

void CallCounts::send(RingWriter& ring) {
  abi::Ring& shared = ring.ring();
  const uint32_t bytes = shared.call_bytes;
  // The ring is no larger than the backlog, so the thread may wait here, and may end meanwhile.
  for (uint32_t begin = shared.call_bytes_sent, end = begin; begin < bytes; begin = end) {
    while (end < bytes && end + kept_at(end, ring).bytes - begin <= max_piece_bytes) {
      end += kept_at(end, ring).bytes;
    }
    if (uint8_t* out = ring.reserve()) {
      ring.commit(put_sized(abi::put_notice(out, abi::Notice::repeats),
                            {&ring.backlog().calls[begin], end - begin}));
    }
    shared.call_bytes_sent = end;
  }
  shared.call_bytes = 0;
  shared.call_bytes_sent = 0;
  is_full_ = false;
  bytes_sent_ += bytes;
  if (bytes_sent_ > INT32_MAX) {
    forget();
  }
}

void CallCounts::forget() {
  ++generation_;
  bytes_sent_ = 0;
  is_full_ = false;
}

} // namespace tacit::runtime
