#include "trace/model/run.h"

#include <algorithm>
#include <cassert>
#include <csignal>
#include <cstring>

namespace tacit::trace {
namespace {

bool died_of_a_fault(const Run& run) {
  constexpr std::array faults{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS};
  return run.ending == abi::Ending::signalled && std::ranges::count(faults, run.code) > 0;
}

/// GoogleTest judges the death of such a process itself, and fails the case if it is wrong.
bool is_death_test(const Run& run) {
  return std::ranges::any_of(run.command, [](const std::string& word) {
    return word.starts_with("--gtest_internal_run_death_test=");
  });
}

bool was_expected_to_die(const Run& run) {
  return run.starter_succeeded || is_death_test(run);
}

} // namespace

bool Run::crashed() const {
  return died_of_a_fault(*this) && !was_expected_to_die(*this);
}

bool Run::died_as_expected() const {
  return died_of_a_fault(*this) && was_expected_to_die(*this);
}

bool Run::was_killed() const {
  return ending == abi::Ending::signalled && !crashed() && !was_expected_to_die(*this);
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
    [[nodiscard]] Delivery delivery() const override {
      const std::array both{consumers[0]->delivery(), consumers[1]->delivery()};
      return std::ranges::count(both, Delivery::in_order) > 0    ? Delivery::in_order
             : std::ranges::count(both, Delivery::weighted) == 2 ? Delivery::weighted
                                                                 : Delivery::plain;
    }
    [[nodiscard]] size_t calls_in_full(const Point& exit) const override {
      return std::max(consumers[0]->calls_in_full(exit), consumers[1]->calls_in_full(exit));
    }
    /// All that there is, but with callers if one of the two looks for something here.
    std::optional<Distinctions> distinctions(const PointPtr& point) override {
      const auto looks_here = [&](auto& each) {
        const std::optional<Distinctions> own = each->distinctions(point);
        return own && own->signs.size() + own->values.size() + own->elements.size() > 0;
      };
      Distinctions all;
      for (size_t column = 0; column < point->variables.size(); ++column) {
        all.elements.insert(column);
      }
      return std::ranges::any_of(consumers, looks_here) ? std::optional(all) : std::nullopt;
    }
    void caught_up(std::span<const Transfer> transfers) override {
      std::ranges::for_each(consumers, [&](auto& each) { each->caught_up(transfers); });
    }
    std::vector<ObjectWatcher*> watchers(const Point& entry, const ObjectUse& use) override {
      std::vector<ObjectWatcher*> all = consumers[0]->watchers(entry, use);
      std::ranges::copy(consumers[1]->watchers(entry, use), std::back_inserter(all));
      return all;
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
  assert(block.columns.size() == point->variables.size() &&
         "a block has a column for each variable");
  assert(block.weights.empty() && "the samples of types would lose their weights");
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

} // namespace tacit::trace
