#include "trace/parallel.h"

#include <oneapi/tbb/parallel_for.h>

#include <atomic>
#include <mutex>

namespace tacit {

void parallel_for(size_t count, const std::function<void(size_t)>& work) {
  std::mutex mutex;
  std::atomic<size_t> failed = count;
  std::exception_ptr failure;
  const auto attempt = [&](size_t index) {
    try {
      if (index < failed) {
        work(index);
      }
    } catch (...) {
      const std::scoped_lock lock(mutex);
      if (index < failed) {
        failed = index;
        failure = std::current_exception();
      }
    }
  };
  tbb::parallel_for(size_t{0}, count, attempt, tbb::simple_partitioner());
  if (failure) {
    std::rethrow_exception(failure);
  }
}

} // namespace tacit
