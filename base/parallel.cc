// Idle threads sleep. Work often comes in short bursts, beside a program that needs the other
// cores.
#include "base/parallel.h"

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

#include <atomic>
#include <condition_variable>
#include <mutex>

#include <sched.h>
#include <utility>

namespace tacit::base {
namespace {

size_t& thread_limit() {
  static size_t limit = [] {
    cpu_set_t cores{};
    sched_getaffinity(0, sizeof cores, &cores);
    return static_cast<size_t>(std::max(CPU_COUNT(&cores), 1));
  }();
  return limit;
}

/// Its caller takes jobs too, so loops can nest. A helper that comes late finds none left.
class Loop {
public:
  Loop(size_t count, const std::function<void(size_t)>& work)
      : count_(count), work_(work), failed_(count) {}

  void take_jobs() {
    size_t taken = 0;
    for (size_t index = next_++; index < count_; index = next_++, ++taken) {
      attempt(index);
    }
    const std::scoped_lock lock(mutex_);
    done_ += taken;
    if (done_ == count_) {
      finished_.notify_one();
    }
  }

  void finish() {
    std::unique_lock lock(mutex_);
    finished_.wait(lock, [&] { return done_ == count_; });
    if (failure_) {
      std::rethrow_exception(std::exchange(failure_, nullptr));
    }
  }

private:
  void attempt(size_t index) {
    try {
      if (index < failed_) {
        work_(index);
      }
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (index < failed_) {
        failed_ = index;
        failure_ = std::current_exception();
      }
    }
  }

  size_t count_;
  const std::function<void(size_t)>& work_;
  std::atomic<size_t> next_ = 0;
  std::atomic<size_t> failed_;
  std::mutex mutex_;
  std::condition_variable finished_;
  size_t done_ = 0;
  std::exception_ptr failure_;
};

} // namespace

void parallel_for(size_t count, const std::function<void(size_t)>& work) {
  const size_t threads = std::min(count, thread_limit());
  if (threads <= 1) {
    for (size_t index = 0; index < count; ++index) {
      work(index);
    }
    return;
  }
  // It has a thread to stand in for a caller that waits, and is never joined.
  static auto* const pool = new boost::asio::thread_pool(thread_limit());
  const auto loop = std::make_shared<Loop>(count, work);
  for (size_t helper = 1; helper < threads; ++helper) {
    boost::asio::post(*pool, [loop] { loop->take_jobs(); });
  }
  loop->take_jobs();
  loop->finish();
}

void limit_threads(size_t count) {
  thread_limit() = count;
}

size_t thread_count() {
  return thread_limit();
}

} // namespace tacit::base
