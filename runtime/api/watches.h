// Tells which of the watched blocks each call has run.
#pragma once

#include "abi/interpreter.h"

#include <span>

namespace tacit::runtime {

class Watches {
public:
  void start(const abi::SequenceRun& session, const abi::Counters* counters) {
    uint64_t first = 0;
    for (const abi::Watch& watch : std::span(session.watches).first(session.watch_count)) {
      for (; watch.block >= first + counters->blocks;
           counters = counters->next) { // they are sorted
        first += counters->blocks;
      }
      watched_[count_++] = {counters->counts + (watch.block - first), uint64_t{1} << watch.bit, 0};
    }
  }

  /// The bits of the watched blocks that have run since the last call. Counters saturate, so each
  /// is reset to 1.
  uint64_t take() {
    uint64_t bits = 0;
    for (Watched& each : std::span(watched_).first(count_)) {
      if (*each.count != each.last) {
        bits |= each.bit;
        *each.count = each.last = 1;
      }
    }
    return bits;
  }

private:
  struct Watched {
    uint8_t* count;
    uint64_t bit;
    uint8_t last;
  };
  size_t count_;
  std::array<Watched, std::tuple_size_v<decltype(abi::SequenceRun::watches)>> watched_;
};

inline constinit Watches watches{};

} // namespace tacit::runtime
