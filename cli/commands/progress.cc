#include "cli/commands/progress.h"

#include "base/text.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace tacit::cli {

using namespace base;

namespace {

using Clock = std::chrono::steady_clock;

constexpr auto first_delay = std::chrono::milliseconds(500);
constexpr auto interval = std::chrono::milliseconds(100);
constexpr std::string_view erase_line = "\r\x1b[K";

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
    // A line that wraps could not be erased.
    winsize size{};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    if (const std::string line = text(); !line.empty()) {
      has_printed_ = true;
      fmt::print(stderr, "{}{:.{}}", erase_line, "tacit: " + line,
                 size.ws_col > 0 ? size.ws_col - 1 : 160);
    }
  }
}

void Progress::show(std::string_view activity, size_t done, size_t total) {
  print([&] { return fmt::format("{}: {} of {}", activity, done, count_of(total, "point")); });
}

} // namespace tacit::cli
