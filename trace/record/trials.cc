#include "trace/record/trials.h"

#include "base/error.h"
#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <mutex>
#include <utility>

namespace tacit::trace {

using namespace base;

namespace {

/// Of one session, whose trials follow one another.
struct Ledger {
  struct Entry {
    size_t trial;
    bool counts;
  };
  std::mutex mutex;
  std::map<size_t, Entry> by_first_run;
  /// Only the first run lists the program's functions and constants, and it may not count.
  std::vector<Listed> unclaimed;
};

class TrialConsumer : public RunConsumer {
public:
  TrialConsumer(std::unique_ptr<RunConsumer> next, const Trials& trials, Ledger& ledger)
      : next_(std::move(next)), trials_(trials), ledger_(ledger) {}

  void add(const PointPtr& point, const Block& block) override { next_->add(point, block); }
  [[nodiscard]] Delivery delivery() const override { return next_->delivery(); }
  bool wants(const PointPtr& shared) override { return next_->wants(shared); }
  [[nodiscard]] bool wants_call(const Frame& frame) const override {
    return next_->wants_call(frame);
  }
  std::vector<ObjectWatcher*> watchers(const Point& entry, const ObjectUse& use) override {
    return next_->watchers(entry, use);
  }

  void finish(const Run& run) override {
    std::unique_lock lock(ledger_.mutex);
    const auto [trial, counts] =
        std::prev(ledger_.by_first_run.upper_bound(run.position.first))->second;
    std::ranges::copy(run.catalogue, std::back_inserter(ledger_.unclaimed));
    Run placed = run;
    placed.catalogue = counts ? std::exchange(ledger_.unclaimed, {}) : std::vector<Listed>();
    lock.unlock();
    placed.position = {trial, run.position.first};
    placed.input = trials_.digest_of_input ? trials_.digest_of_input(trial) : run.input;
    if (counts) {
      next_->finish(placed);
    }
  }

private:
  std::unique_ptr<RunConsumer> next_;
  const Trials& trials_;
  Ledger& ledger_;
};

} // namespace

size_t record_trials(const Trials& trials, const MakeConsumer& make_consumer) {
  std::atomic<size_t> next = 0;
  const auto serve = [&](size_t worker) {
    Ledger ledger;
    const auto work = [&](const Invitation& invitation) {
      for (size_t trial = 0; !trials.is_over() && (trial = next++) < trials.count;) {
        std::unique_lock lock(ledger.mutex);
        Ledger::Entry& entry = ledger.by_first_run[invitation.latest_run() + 1] = {trial, true};
        lock.unlock();
        const bool counts = trials.run(trial, worker, invitation.environment);
        lock.lock();
        entry.counts = counts;
      }
    };
    const MakeSink sink =
        decode_to([&] { return std::make_unique<TrialConsumer>(make_consumer(), trials, ledger); });
    if (const Collected collected =
            collect(work, trials.shared_runtime, sink, {.choose = trials.choose});
        !collected.problem.empty()) {
      throw Error("recording stopped: {}", collected.problem);
    }
  };
  std::vector<std::future<void>> sessions;
  for (size_t worker = 0; worker < std::min(thread_count(), trials.count); ++worker) {
    sessions.push_back(std::async(std::launch::async, serve, worker));
  }
  std::ranges::for_each(sessions, &std::future<void>::get);
  return std::min(next.load(), trials.count);
}

} // namespace tacit::trace
