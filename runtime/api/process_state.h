// All that a sequence of calls can change in its process, beside the checked heap: the variables of
// the program and of every library, the C library among them, and what was allocated before main.
// To put those back takes a fraction of the time of a fork.
#pragma once

#include "runtime/fuzz/snapshot.h"

#include <array>

#include <link.h>

namespace tacit::runtime {

/// It must lie on the stack, which is not put back.
class ProcessState {
public:
  ProcessState();

  /// Whether the process is still one that `restore` can make as it was.
  [[nodiscard]] bool can_restore() const;
  void restore() const;

private:
  static int add_image(dl_phdr_info* image, size_t size, void* state);
  void add(uintptr_t begin, uintptr_t zeros, uintptr_t end);

  std::array<Snapshot, 128> parts_{};
  size_t count_ = 0; ///< may exceed the room for them
  unsigned long long loads_ = 0;
};

} // namespace tacit::runtime
