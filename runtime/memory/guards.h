// Follows what the program does to its own pages. One that it has protected, unmapped or mapped
// over is a guard: reading it directly could crash, though it lies within a live object.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tacit::runtime {

/// Call it again when more code has been loaded. Returns whether the program's calls are seen; they
/// are not where a sanitizer or the program defines mprotect, or under a plain executable.
bool watch_guards();

bool has_guards();
bool may_be_guarded(uintptr_t begin, size_t bytes);
/// Whether some heap block has pages that are no longer plain, writable memory.
bool heap_was_remapped();

} // namespace tacit::runtime
