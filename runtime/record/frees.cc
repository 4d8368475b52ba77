#include "runtime/record/frees.h"

#include "runtime/memory/heap.h"
#include "runtime/record/lanes.h"

#include <cerrno>

namespace tacit::runtime {
namespace {

// It goes in the backlog, which keeps its order among the uses and publishes no held call.
void send_if_handed_out(uintptr_t address, size_t bytes, uint16_t allocation) {
  if (handed_out_in[allocation].load(std::memory_order_relaxed) !=
      static_cast<uint16_t>(current_run.load(std::memory_order_relaxed))) {
    return;
  }
  const int saved = errno;
  Mark mark;
  const Lease lease(mark);
  if (Stream* stream = lease.stream()) {
    if (stream->use_count() == abi::Backlog::max_uses) {
      stream->send_uses();
    }
    stream->add_use({.pointer = address | uint64_t{allocation} << abi::address_bits,
                     .call = bytes,
                     .kind = abi::Use::Kind::freed});
  }
  errno = saved;
}

} // namespace

void watch_frees() {
  free_listener = send_if_handed_out;
}

} // namespace tacit::runtime
