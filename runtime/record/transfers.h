// Records what the program reads and writes through the C library, for `tacit compare`.
#pragma once

namespace tacit::runtime {

/// Call it whenever a library may have been loaded.
void watch_transfers();

} // namespace tacit::runtime
