// Follows the program's allocations, so that probes know what is live and how far it extends.
#pragma once

namespace tacit::runtime {

/// Does nothing behind an allocator other than the C library's or a sanitizer's.
void start_tracking_heap();

} // namespace tacit::runtime
