#include "trace/run.h"

#include <algorithm>
#include <csignal>
#include <cstring>

namespace tacit {
namespace {

bool died_of_a_fault(const Run& run) {
  constexpr std::array faults{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS};
  return run.ending == wire::Ending::signalled && std::ranges::count(faults, run.code) > 0;
}

} // namespace

bool Run::crashed() const {
  return died_of_a_fault(*this) && !command_succeeded;
}

bool Run::died_as_expected() const {
  return died_of_a_fault(*this) && command_succeeded;
}

bool Run::was_killed() const {
  return ending == wire::Ending::signalled && !crashed() && !command_succeeded;
}

std::string signal_name(int number) {
  const char* name = sigabbrev_np(number);
  return name == nullptr ? "signal " + std::to_string(number) : std::string("SIG") + name;
}

MakeConsumer to_both(const MakeConsumer& first, const MakeConsumer& second) {
  struct Both : RunConsumer {
    std::array<std::unique_ptr<RunConsumer>, 2> consumers;

    void add(const PointPtr& point, const Block& block) override {
      std::ranges::for_each(consumers, [&](auto& each) { each->add(point, block); });
    }
    void finish(const Run& run) override {
      std::ranges::for_each(consumers, [&](auto& each) { each->finish(run); });
    }
  };
  return [=] {
    auto both = std::make_unique<Both>();
    both->consumers = {first(), second()};
    return both;
  };
}

void deliver(const PointPtr& point, Block& block, RunConsumer& consumer) {
  if (block.rows() == 0) {
    return;
  }
  consumer.add(point, block);
  for (size_t index = 0; index < point->objects.size(); ++index) {
    const ObjectView& view = point->objects[index];
    Block fields{.columns = std::vector<Column>(view.columns.size()), .source = point.get()};
    for (size_t row = 0; view.type != nullptr && row < block.rows(); ++row) {
      if (!view.always_due && (block.events[row].objects >> index & 1U) == 0) {
        continue;
      }
      fields.events.push_back(block.events[row]);
      for (size_t i = 0; i < view.columns.size(); ++i) {
        fields.columns[i].add_row(block.columns[view.columns[i]], row);
      }
    }
    if (fields.rows() > 0) {
      consumer.add(view.type, fields);
    }
  }
  block.clear();
}

} // namespace tacit
