#pragma once

#include <cstddef>
#include <functional>

namespace tacit::base {

/// Calls `work` with each index, on all cores. If any throw, the lowest index's exception is passed
/// on.
void parallel_for(size_t count, const std::function<void(size_t)>& work);

/// Shares each loop among at most this many threads from now on.
void limit_threads(size_t count);
size_t thread_count();

} // namespace tacit::base
