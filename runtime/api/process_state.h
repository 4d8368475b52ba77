// A snapshot of all that a sequence of calls can change in its process, besides the checked heap:
// the variables of the program and of every library, including the C library, and what was
// allocated before main. Restoring it takes a fraction of the time of a fork.
#pragma once

#include "runtime/fuzz/snapshot.h"

#include <array>

#include <link.h>

namespace tacit::runtime {

/// It must live on the stack, which is not restored.
class ProcessState {
public:
  ProcessState();

  /// Whether `restore` can still bring the process back to its saved state.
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
