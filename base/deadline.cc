#include "base/deadline.h"

#include "base/child.h"

#include <algorithm>
#include <atomic>
#include <csignal>

namespace tacit::base {

namespace {

std::atomic<bool> is_interrupted = false;

} // namespace

Deadline::Deadline(double seconds) : seconds_(seconds) {
  struct sigaction action{};
  action.sa_handler = [](int /*number*/) { is_interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    if (struct sigaction former{};
        sigaction(number, nullptr, &former) == 0 && former.sa_handler != SIG_IGN) {
      sigaction(number, &action, nullptr);
    }
  }
}

double Deadline::left() const {
  return was_interrupted() ? 0 : std::max(0.0, seconds_ - elapsed());
}

bool Deadline::was_interrupted() {
  return is_interrupted || Child::interruption() != 0;
}

} // namespace tacit::base
