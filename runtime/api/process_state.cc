#include "runtime/api/process_state.h"

#include <malloc.h>
#include <sys/single_threaded.h>

namespace tacit::runtime {
namespace {

unsigned long long count_loads() {
  unsigned long long loads = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* image, size_t /*size*/, void* count) {
        *static_cast<unsigned long long*>(count) = image->dlpi_adds;
        return 1;
      },
      &loads);
  return loads;
}

} // namespace

ProcessState::ProcessState() : loads_(count_loads()) {
  const auto heap_end = reinterpret_cast<uintptr_t>(sbrk(0));
  const uintptr_t heap = heap_end - mallinfo2().arena;
  add(heap, heap, heap_end);
  dl_iterate_phdr(add_image, this);
  // Only now, since the loader holds a lock while it lists the images.
  for (const Snapshot& part : std::span(parts_).first(std::min(count_, parts_.size()))) {
    part.take();
  }
}

void ProcessState::add(uintptr_t begin, uintptr_t zeros, uintptr_t end) {
  if (begin < end && count_++ < parts_.size()) {
    parts_[count_ - 1] = Snapshot(begin, zeros, end);
  }
}

int ProcessState::add_image(dl_phdr_info* image, size_t /*size*/, void* state) {
  ProcessState& self = *static_cast<ProcessState*>(state);
  for_each_writable_segment(*image, [&](uintptr_t begin, uintptr_t zeros, uintptr_t end) {
    self.add(begin, zeros, end);
  });
  for (const ElfW(Phdr) & header : std::span(image->dlpi_phdr, image->dlpi_phnum)) {
    if (const auto begin = reinterpret_cast<uintptr_t>(image->dlpi_tls_data);
        header.p_type == PT_TLS && begin != 0) {
      self.add(begin, begin + header.p_memsz, begin + header.p_memsz);
    }
  }
  return 0;
}

bool ProcessState::can_restore() const {
  return count_ <= parts_.size() && __libc_single_threaded != 0 && count_loads() == loads_;
}

void ProcessState::restore() const {
  for (const Snapshot& part : std::span(parts_).first(count_)) {
    part.restore();
  }
}

} // namespace tacit::runtime
