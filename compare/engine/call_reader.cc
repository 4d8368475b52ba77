// Blocks are hashed column by column, and only a few words of each sample are then put in order.
#include "compare/engine/call_reader.h"

#include "base/text.h"

#include <algorithm>
#include <boost/sort/spreadsort/integer_sort.hpp>
#include <mutex>

namespace tacit::compare {

using namespace base;
using namespace trace;

namespace {

constexpr uint32_t no_function = UINT32_MAX;
/// Deeper calls are more likely to have been left by longjmp.
constexpr size_t max_depth = size_t{1} << 18U;

struct Moment {
  uint64_t order;
  uint64_t call;
  uint64_t all;     ///< a hash of the inputs, or of the results
  uint64_t visible; ///< of those among them that the caller can see
  uint32_t function;
  uint32_t thread;
  bool is_entry;
  bool is_from_outside;
};

struct OpenCall {
  Moment entry;
  StreamHash output; ///< of its thread, when it began
  uint64_t callees = 0;
  bool has_ended = false;
};

struct Thread {
  std::vector<OpenCall> calls; ///< by number. Those of fibers may end in any order.
  StreamHash output;
  StreamHash files; ///< what it read, standard input aside
  uint64_t history = 0;
};

class CallReader : public RunConsumer {
public:
  CallReader(const PairSettings& settings, Side side, FactTable& facts)
      : settings_(settings), side_(side), facts_(facts) {}

  [[nodiscard]] Delivery delivery() const override { return Delivery::in_order; }
  bool wants(const PointPtr& /*shared*/) override { return false; }
  [[nodiscard]] bool wants_call(const Frame& frame) const override {
    const ComparedColumns* compared = settings_.correspondence.columns_of(*frame.entry, side_);
    return frame.caller == nullptr || is_followed(frame) || is_followed(*frame.caller) ||
           settings_.may_differ[compared->function];
  }

  void add(const PointPtr& point, const Block& block) override {
    if (!bounds_a_call(point->kind)) {
      return;
    }
    const ComparedColumns* compared = settings_.correspondence.columns_of(*point, side_);
    const uint64_t start =
        mix_hash(compared == nullptr ? hash_text(point->owner) : compared->function,
                 static_cast<uint64_t>(point->kind) << 32U);
    std::vector<Moment> moments;
    moments.reserve(block.rows());
    for (const Event& event : block.events) {
      moments.push_back({event.order, event.call, start, start,
                         compared == nullptr ? no_function : compared->function, event.thread,
                         point->kind == PointKind::entry,
                         event.frame == nullptr || event.frame->caller == nullptr});
    }
    for (const auto& [index, key, is_visible] :
         compared == nullptr ? std::span<const ComparedColumns::Column>() : compared->columns) {
      if (settings_.noise.variables.contains(key)) {
        continue;
      }
      // A sum, since the versions may have their variables in another order.
      for (size_t row = 0;
           const uint64_t hash : hash_values(point->variables[index], block.columns[index])) {
        moments[row].all += hash * (key | 1U);
        moments[row++].visible += is_visible ? hash * (key | 1U) : 0;
      }
    }
    const std::scoped_lock lock(mutex_);
    moments_.insert(moments_.end(), moments.begin(), moments.end());
  }

  void caught_up(std::span<const Transfer> transfers) override {
    boost::sort::spreadsort::integer_sort(
        moments_.begin(), moments_.end(),
        [](const Moment& each, unsigned shift) { return each.order >> shift; },
        [](const Moment& a, const Moment& b) {
          return a.order != b.order ? a.order < b.order : a.thread < b.thread;
        });
    std::vector<const Transfer*> waiting;
    std::ranges::transform(transfers, std::back_inserter(waiting),
                           [](const Transfer& each) { return &each; });
    std::ranges::stable_sort(waiting, {}, &Transfer::order);
    auto next = waiting.begin();
    const auto transfer_until = [&](uint64_t order) {
      for (; next != waiting.end() && (*next)->order < order; ++next) {
        note(**next);
      }
    };
    for (const Moment& moment : moments_) {
      transfer_until(moment.order);
      now_ = moment.order;
      moment.is_entry ? enter(threads_[moment.thread], moment)
                      : leave(threads_[moment.thread], moment);
    }
    transfer_until(UINT64_MAX);
    moments_.clear();
  }

  void finish(const Run& /*run*/) override {
    caught_up({});
    for (auto& [number, thread] : threads_) {
      abandon_calls(thread);
    }
  }

private:
  /// Whether it matters which calls it makes.
  [[nodiscard]] bool is_followed(const Frame& frame) const {
    const ComparedColumns* compared = settings_.correspondence.columns_of(*frame.entry, side_);
    return compared == nullptr || is_followed(compared->function);
  }
  [[nodiscard]] bool is_followed(uint32_t function) const {
    return settings_.follows_all ||
           settings_.correspondence.functions()[function].is_edited.value_or(true);
  }

  void note(const Transfer& transfer) {
    Thread& thread = threads_[transfer.thread];
    if (!transfer.is_input && !settings_.noise.in_output) {
      thread.output.add(transfer);
    } else if (transfer.is_input && transfer.descriptor != 0) {
      thread.files.add(transfer);
    }
  }

  void enter(Thread& thread, const Moment& entry) {
    if (entry.is_from_outside || thread.calls.size() == max_depth) {
      abandon_calls(thread);
    }
    if (entry.is_from_outside) {
      thread.history = mix_hash(thread.history, entry.visible);
    }
    // A function that only one version has is seen through: its calls count as its caller's.
    uint64_t callees = 0;
    if (!thread.calls.empty()) {
      uint64_t& callers = thread.calls.back().callees;
      callees = entry.function == no_function ? callers : 0;
      callers = entry.function == no_function ? callers : mix_hash(callers, entry.all);
    }
    thread.calls.push_back({entry, thread.output, callees});
  }

  void leave(Thread& thread, const Moment& exit) {
    std::vector<OpenCall>& calls = thread.calls;
    const auto call =
        !calls.empty() && calls.back().entry.call == exit.call
            ? calls.end() - 1
            : std::ranges::lower_bound(calls, exit.call, {},
                                       [](const OpenCall& each) { return each.entry.call; });
    if (call == calls.end() || call->entry.call != exit.call ||
        call->entry.function != exit.function || call->has_ended) {
      return;
    }
    call->has_ended = true;
    if (exit.function == no_function && call != calls.begin()) {
      std::prev(call)->callees = call->callees;
    }
    state_facts(thread, *call, exit.all, exit.visible);
    while (!calls.empty() && calls.back().has_ended) {
      calls.pop_back();
    }
  }

  /// They were left by longjmp, or the program ended within them.
  void abandon_calls(Thread& thread) {
    for (; !thread.calls.empty(); thread.calls.pop_back()) {
      if (!thread.calls.back().has_ended) {
        state_facts(thread, thread.calls.back(), 0, 0);
        ++now_;
      }
    }
  }

  void state_facts(const Thread& thread, const OpenCall& call, uint64_t all, uint64_t visible) {
    const Moment& entry = call.entry;
    const uint64_t written = thread.output.since(call.output);
    const auto state = [&](Aspect aspect, uint64_t key, uint64_t value) {
      facts_.add({mix_hash(static_cast<uint64_t>(aspect), key), value, 1, entry.order, now_, now_,
                  entry.function, aspect, side_});
    };
    // Which calls fall to any thread but the first is an accident.
    if (entry.is_from_outside && entry.thread == 0) {
      state(Aspect::public_history, thread.history + thread.files.hash, visible + written);
    }
    if (entry.function == no_function) {
      return;
    }
    if (settings_.may_differ[entry.function]) {
      state(Aspect::result, entry.all, all + written);
      if (entry.is_from_outside) {
        state(Aspect::public_result, entry.all, visible + written);
      }
    }
    if (is_followed(entry.function)) {
      state(Aspect::callees, entry.all, call.callees);
    }
  }

  const PairSettings& settings_;
  Side side_;
  FactTable& facts_;
  std::mutex mutex_;
  std::vector<Moment> moments_;
  boost::unordered_flat_map<uint32_t, Thread> threads_;
  uint64_t now_ = 0;
};

} // namespace

std::unique_ptr<RunConsumer> read_calls(const PairSettings& settings, Side side, FactTable& facts) {
  return std::make_unique<CallReader>(settings, side, facts);
}

} // namespace tacit::compare
