#include "runtime/record/ring_writer.h"

#include "runtime/memory/system.h"
#include "runtime/record/session_map.h"

#include <algorithm>
#include <ctime>

#include <linux/futex.h>

namespace tacit::runtime {
namespace {

constexpr timespec patience{.tv_sec = 0, .tv_nsec = 20'000'000};
constexpr int claim_attempts = 100;
/// tacit is woken each time that this much has been written.
constexpr size_t wake_bytes = abi::ring_bytes / 4;

bool has_stopped(abi::Session& session) {
  if ((session.collector_lock[0].load() & FUTEX_OWNER_DIED) != 0) {
    session.stopped.store(1);
  }
  return session.stopped.load() != 0;
}

} // namespace

uint8_t* put_sized(uint8_t* out, std::span<const uint8_t> bytes) {
  out = base::put_varint(out, bytes.size());
  copy_bytes(out, bytes.data(), bytes.size());
  return out + bytes.size();
}

bool RingWriter::claim(const RingOwner& owner) {
  for (uint32_t index = 0; index < abi::ring_count; ++index) {
    abi::Ring& ring = session_->rings[index];
    auto expected = abi::RingState::free;
    if (!ring.state.compare_exchange_strong(expected, abi::RingState::claimed)) {
      continue;
    }
    data_ = ring_data(*session_, index);
    if (data_ == nullptr) {
      ring.state.store(abi::RingState::free);
      session_->lost_processes = 1;
      return false;
    }
    uint32_t used = session_->rings_used.load();
    while (used <= index && !session_->rings_used.compare_exchange_weak(used, index + 1)) {
    }
    ring.run = owner.run;
    ring.image = owner.image;
    ring.root_pid = owner.root_pid;
    ring.parent_pid = owner.parent_pid;
    ring.pid = static_cast<int32_t>(system_call(SYS_getpid));
    ring.head.store(0);
    ring.tail.store(0);
    ring.held_bytes.store(0);
    ring.use_count.store(0);
    ring.call_bytes.store(0);
    ring.call_bytes_sent.store(0);
    ring.state.store(abi::RingState::open);
    ring_ = &ring;
    rewind();
    return true;
  }
  return false;
}

bool RingWriter::open(abi::Session& session, const RingOwner& owner) {
  session_ = &session;
  // Once a thread has waited in vain, the others do not hold the program up as well.
  const int attempts = session.lost_threads.load() == 0 ? claim_attempts : 1;
  for (int attempt = 0; attempt < attempts && !has_stopped(session); ++attempt) {
    if (attempt > 0) {
      ring_doorbell();
      system_call(SYS_nanosleep, &patience, nullptr);
    }
    if (claim(owner)) {
      return true;
    }
    if (session.lost_processes != 0) {
      return false;
    }
  }
  if (!has_stopped(session)) {
    session.lost_threads.fetch_add(1);
  }
  return false;
}

void RingWriter::close() {
  if (ring_ != nullptr) {
    ring_->state.store(abi::RingState::closed);
    ring_ = nullptr;
  }
}

void RingWriter::rewind() {
  head_ = ring_->head.load();
  next_ = &data_->bytes[head_ % abi::ring_bytes];
  next_wake_ = head_ - head_ % wake_bytes + wake_bytes;
  space_ends_ = ring_->tail.load() + abi::ring_bytes;
}

void RingWriter::ring_doorbell() {
  session_->doorbell.fetch_add(1);
  system_call(SYS_futex, &session_->doorbell, long{FUTEX_WAKE}, 1L);
}

template <typename Test>
bool RingWriter::await(Test is_done) {
  while (!has_stopped(*session_)) {
    const uint32_t drained = ring_->drained.load();
    if (is_done()) {
      return true;
    }
    ring_->writer_waits.store(1);
    ring_doorbell();
    system_call(SYS_futex, &ring_->drained, long{FUTEX_WAIT}, long{drained}, &patience);
  }
  return false;
}

bool RingWriter::ask(std::span<char, abi::max_verdict_bytes> verdict) {
  ring_->state.store(abi::RingState::asking);
  if (!await([&] { return ring_->state.load() == abi::RingState::answered; })) {
    return false;
  }
  copy_bytes(reinterpret_cast<uint8_t*>(verdict.data()), data_->bytes.data(), verdict.size() - 1);
  return true;
}

void RingWriter::tell() {
  ring_->state.store(abi::RingState::telling);
  await([&] { return ring_->state.load() == abi::RingState::answered; });
}

void RingWriter::want(uint64_t call) {
  await([&] {
    return std::ranges::any_of(ring_->wanted, [&](std::atomic<uint64_t>& place) {
      uint64_t empty = 0;
      return place.compare_exchange_strong(empty, call);
    });
  });
}

void RingWriter::offer(std::span<const uint8_t> description) {
  if (uint8_t* out = description.size() <= abi::max_record_bytes ? reserve() : nullptr) {
    copy_bytes(out, description.data(), description.size());
    ring_->offered.store(static_cast<uint32_t>(description.size()));
    await([&] { return ring_->offered.load() == 0; });
  }
}

void RingWriter::count_dropped() {
  if (abi::Ring* ring = ring_) {
    ring->dropped.fetch_add(1);
  }
}

bool RingWriter::send_description(uint32_t number, std::span<const uint8_t> bytes) {
  constexpr size_t piece_bytes = abi::max_record_bytes - 2 * base::max_varint_bytes;
  while (uint8_t* out = reserve()) {
    if (bytes.size() <= piece_bytes) {
      commit(put_sized(abi::put_head(out, abi::Record::function, number), bytes));
      return true;
    }
    commit(put_sized(abi::put_notice(out, abi::Notice::piece), bytes.first(piece_bytes)));
    bytes = bytes.subspan(piece_bytes);
  }
  return false;
}

bool RingWriter::wait_for_space() {
  return await([&] {
    space_ends_ = ring_->tail.load() + abi::ring_bytes;
    return head_ + abi::max_record_bytes <= space_ends_;
  });
}

void RingWriter::wrap_and_wake(const uint8_t* end) {
  if (const uint8_t* limit = &data_->bytes[abi::ring_bytes]; end > limit) {
    copy_bytes(data_->bytes.data(), limit, static_cast<size_t>(end - limit));
  }
  ring_->head.store(head_, std::memory_order_release);
  next_ = &data_->bytes[head_ % abi::ring_bytes];
  next_wake_ = head_ - head_ % wake_bytes + wake_bytes;
  ring_doorbell();
}

} // namespace tacit::runtime
