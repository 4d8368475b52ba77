// A handler may jump out of the probe that it interrupted, and code that is not instrumented does
// not say so. That lane would stay held for ever. It is taken back only when the stack proves that
// its probe cannot go on, since a handler may also switch to another fiber and return much later.
#include "runtime/record/lanes.h"

#include "runtime/record/blocked_signals.h"

#include <csignal>
#include <utility>

#include <pthread.h>

namespace tacit::runtime {
namespace {

constexpr size_t max_lanes = 64;
/// The kernel puts more than this between an interrupted frame and its handler's.
constexpr uintptr_t signal_frame_bytes = 512;

pthread_key_t thread_key;
bool has_key = false;
std::atomic<uint32_t> threads_seen = 0;

void end_thread(void* /*value*/) {
  for (Lane* lane = std::exchange(first_lane, nullptr); lane != nullptr;) {
    lane->stream.close();
    system_call(SYS_munmap, std::exchange(lane, lane->next), sizeof(Lane));
  }
}

// The stream of an earlier run gets no more exits, so it keeps its calls without being told.
void note_fork() {
  if (first_lane != nullptr) {
    Mark mark;
    if (const Lease lease(mark);
        lease.lane() != nullptr && lease.lane()->stream.is_in_current_run()) {
      lease.lane()->stream.send_notice(abi::Notice::fork);
    }
  }
}

// An emulator may accept the advice to wipe a lane, and ignore it.
void wipe_after_fork() {
  if (first_lane != nullptr && first_lane->is_unwiped) {
    system_call(SYS_mmap, first_lane, sizeof(Lane), long{PROT_READ | PROT_WRITE},
                long{MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE}, -1L, 0L);
    first_lane->is_unwiped = true;
  }
}

bool is_on_signal_stack() {
  stack_t stack{};
  return system_call(SYS_sigaltstack, nullptr, &stack) == 0 && (stack.ss_flags & SS_ONSTACK) != 0;
}

/// Whether a probe at `mark` is where the holder's frame was, or above it on the same stack.
bool has_unwound(Lane& lane, const Mark* mark) {
  const uintptr_t held = lane.holder;
  const uintptr_t here = place_of(mark);
  if (here + signal_frame_bytes <= held) {
    return false;
  }
  const Memory& memory = lane.stream.memory();
  return here < held + signal_frame_bytes ||
         (memory.is_on_own_stack(held) && memory.is_on_own_stack(here) && !is_on_signal_stack());
}

/// The holder's stack may have been freed, so the kernel reads it.
bool was_overwritten(uintptr_t holder) {
  std::array<uint8_t, sizeof(Mark)> value{};
  return copy_by_kernel(value.data(), holder, value.size()) &&
         load<uint64_t>(value.data()) != intact_mark;
}

template <typename Test>
Lane* take_back(const Mark* mark, Test is_abandoned) {
  for (Lane* lane = first_lane; lane != nullptr; lane = lane->next) {
    if (lane->take(mark)) {
      return lane;
    }
    if (is_abandoned(*lane)) {
      lane->holder = place_of(mark);
      lane->stream.restart();
      return lane;
    }
  }
  return nullptr;
}

Lane* add_lane(const Mark* mark) {
  Lane** end = &first_lane;
  size_t count = 0;
  for (; *end != nullptr; end = &(*end)->next) {
    ++count;
  }
  if (count == max_lanes) {
    first_lane->stream.ring().count_dropped();
    return nullptr;
  }
  auto* lane = map_memory<Lane>(sizeof(Lane));
  if (lane == nullptr) {
    session->lost_processes = 1;
    return nullptr;
  }
  system_call(SYS_madvise, lane, sizeof(Lane), long{MADV_WIPEONFORK});
  lane->holder = place_of(mark);
  *end = lane;
  lane->is_unwiped = true;
  if (count == 0 && has_key) {
    pthread_setspecific(thread_key, lane);
  }
  if (count == 0 && threads_seen.fetch_add(1) > 0) {
    concurrent = true;
  }
  return lane;
}

} // namespace

void start_lanes() {
  pthread_atfork(note_fork, nullptr, wipe_after_fork);
  // Without a key, a thread's lanes last until the process ends.
  has_key = pthread_key_create(&thread_key, end_thread) == 0;
}

Lane* take_other_lane(const Mark* mark) {
  if (session == nullptr || session->stopped != 0) {
    return nullptr;
  }
  const BlockedSignals blocked;
  Lane* lane = take_back(mark, [&](Lane& each) { return has_unwound(each, mark); });
  if (lane == nullptr) {
    lane = take_back(mark, [](Lane& each) { return was_overwritten(each.holder); });
  }
  return lane != nullptr ? lane : add_lane(mark);
}

} // namespace tacit::runtime
