#include "cli/commands/progress.h"

#include "base/text.h"
#include "cli/commands/console.h"

#include <atomic>
#include <ranges>

#include <fmt/format.h>
#include <unistd.h>

namespace tacit::cli {

using namespace base;
using namespace trace;

namespace {

using Clock = std::chrono::steady_clock;

constexpr auto first_delay = std::chrono::milliseconds(500);
constexpr auto interval = std::chrono::milliseconds(100);
constexpr std::string_view erase_line = "\r\x1b[K";

class Counter : public RunConsumer {
public:
  using Count = std::function<void(size_t runs, size_t samples)>;

  Counter(std::unique_ptr<RunConsumer> next, const Count& count)
      : next_(std::move(next)), count_(count) {}

  void add(const PointPtr& point, const Block& block) override {
    next_->add(point, block);
    count_(0, block.source == nullptr ? block.rows() : 0);
  }

  std::vector<ObjectWatcher*> watchers(const Point& entry, const ObjectUse& use) override {
    return next_->watchers(entry, use);
  }
  void finish(const Run& run) override {
    next_->finish(run);
    count_(1, 0);
  }

private:
  std::unique_ptr<RunConsumer> next_;
  const Count& count_;
};

} // namespace

Progress::Progress()
    : is_terminal_(isatty(STDERR_FILENO) != 0), next_(Clock::now() + first_delay) {}

Progress::~Progress() {
  if (has_printed_) {
    fmt::print(stderr, "{}", erase_line);
  }
}

void Progress::print(const std::function<std::string()>& text) {
  if (!is_terminal_) {
    return;
  }
  const std::scoped_lock lock(mutex_);
  if (Clock::now() >= next_) {
    next_ = Clock::now() + interval;
    has_printed_ = true;
    fmt::print(stderr, "{}tacit: {}", erase_line, text());
  }
}

void Progress::show(std::string_view activity, size_t done, size_t total) {
  print([&] { return fmt::format("{}: {} of {}", activity, done, count_of(total, "point")); });
}

void read_with_progress(const Sources& sources, const MakeConsumer& make_consumer) {
  constexpr size_t max_notes = 3;
  for (const std::string& message : sources.unfinished() | std::views::take(max_notes)) {
    note("note: " + message);
  }
  Progress progress;
  std::atomic<size_t> all_runs = 0;
  std::atomic<size_t> all_samples = 0;
  const Counter::Count count = [&](size_t runs, size_t samples) {
    all_runs += runs;
    all_samples += samples;
    progress.print([&] {
      return fmt::format("reading {}: {}, {}", count_of(sources.size(), "file"),
                         count_of(all_runs, "run"), count_of(all_samples, "sample"));
    });
  };
  sources.read_all([&] { return std::make_unique<Counter>(make_consumer(), count); });
}

} // namespace tacit::cli
