// Follows the program's allocations, so that probes know what is live and how far it extends.
#pragma once

namespace tacit::runtime {

/// Does nothing behind an allocator other than the C library's or a sanitizer's.
void start_tracking_heap();
/// Under a plain executable, or one that hides its symbols, has all the code that is loaded by now
/// call the runtime's allocator.
void track_heap_in_new_libraries();

} // namespace tacit::runtime
