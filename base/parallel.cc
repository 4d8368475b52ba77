#include "base/parallel.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <mutex>
#include <optional>
#include <thread>

namespace tacit::base {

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
  if (count == 1) {
    work(0);
    return;
  }
#if __has_feature(thread_sanitizer)
  // TSan cannot see how an uninstrumented oneTBB orders its threads.
  std::atomic<size_t> next = 0;
  const auto take_jobs = [&] {
    for (size_t index = next++; index < count; index = next++) {
      attempt(index);
    }
  };
  std::thread other(take_jobs);
  take_jobs();
  other.join();
#else
  // A thread that waits here helps only with this loop, and does not begin an outer one's next job.
  tbb::this_task_arena::isolate(
      [&] { tbb::parallel_for(size_t{0}, count, attempt, tbb::simple_partitioner()); });
#endif
  if (failure) {
    std::rethrow_exception(failure);
  }
}

void limit_threads(size_t count) {
  static std::optional<tbb::global_control> limit;
  limit.emplace(tbb::global_control::max_allowed_parallelism, count);
}

} // namespace tacit::base
