// A call that changed objects is followed by a walk, whose cost is amortised. The near phase is
// paid for by the links that the call touched. The rest is paid from a credit, which starts high
// enough for small structures to be walked whole every time, and then grows a little with each
// call. The next whole walk waits until twice the cost of the last has been saved, so n calls take
// O(n) time.
#include "runtime/objects/work.h"

#include "runtime/objects/seen_graphs.h"

#include <bit>
#include <utility>

#include <pthread.h>

namespace tacit::runtime {
namespace {

using abi::TypeSet;

constexpr uint64_t first_credit = uint64_t{1} << 16U;
constexpr uint64_t credit_per_call = 4;
/// Objects that only uninstrumented code changes are walked after calls that read them: after the
/// 1st, 2nd, 4th and so on, each time with this many steps plus one for each such call.
constexpr uint64_t steps_after_reading = 256;
constexpr size_t max_arguments = OutermostCall::max_arguments;
constexpr size_t max_remembered = size_t{1} << 20U;
constexpr uint64_t one_more_writer = (uint64_t{1} << 32U) + 1;

/// What a thread has left for walks in one run.
struct WalkBudget {
  uint32_t run;
  uint64_t credit;
  uint64_t needed; ///< the credit that the next whole walk needs
  uint64_t readings;
  TypeSet unwalked; ///< the types on which some call was not followed by a whole walk
};

struct Touch {
  const void* object;
  uint64_t time;
};

struct ThreadState : OpenWork {
  bool is_writer; ///< it counts in `writing_threads`
  uint64_t time;
  Map<uint64_t> touched;
  std::array<Touch, 512> latest_touches; ///< which the map has, by their addresses
  WalkBudget budget;
  Set seen;
  SeenGraphs seen_graphs;
  Measures measures;
  Graph graph;
};

ThreadState* own_state() {
  return static_cast<ThreadState*>(open_work);
}

pthread_key_t worker_key;
std::atomic<bool> has_worker_key = false;

class ReentryGuard {
public:
  explicit ReentryGuard(ThreadState& thread_state) : worker_(thread_state) {
    worker_.is_inside = true;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  ~ReentryGuard() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    worker_.is_inside = false;
  }
  ReentryGuard(const ReentryGuard&) = delete;
  ReentryGuard& operator=(const ReentryGuard&) = delete;

private:
  ThreadState& worker_;
};

/// Ends the work of the outermost calls from `depth` on.
void drop_outermost_calls(ThreadState& thread_state, uint32_t depth) {
  thread_state.depth = depth;
  thread_state.busy = thread_state.outermost_calls[depth].outer;
  thread_state.written = thread_state.written & thread_state.busy;
  if (depth == 0) {
    thread_state.touched.clear();
  }
  if (thread_state.written.empty() && std::exchange(thread_state.is_writer, false)) {
    writing_threads.fetch_sub(1);
  }
}

void release_thread_state(void* memory) {
  auto* thread_state = static_cast<ThreadState*>(memory);
  open_work = nullptr;
  drop_outermost_calls(*thread_state, 0);
  thread_state->touched.release();
  thread_state->seen.release();
  thread_state->seen_graphs.release();
  thread_state->measures.release();
  thread_state->graph.release();
  system_call(SYS_munmap, thread_state, sizeof(ThreadState));
}

[[gnu::cold, gnu::noinline]] ThreadState* add_thread_state() {
  auto* thread_state = has_worker_key ? map_memory<ThreadState>(sizeof(ThreadState)) : nullptr;
  if (thread_state != nullptr) {
    thread_state->budget.credit = first_credit;
    pthread_setspecific(worker_key, thread_state);
  }
  open_work = thread_state;
  return thread_state;
}

/// A call that was left by longjmp is detected when another begins at the same or a higher stack
/// address.
void drop_abandoned(ThreadState& thread_state, const void* frame, uintptr_t stack) {
  while (thread_state.depth > 0) {
    const OutermostCall& top = thread_state.outermost_calls[thread_state.depth - 1];
    if (top.stack >= stack && top.frame != frame) [[likely]] {
      return;
    }
    Memory& memory = thread_state.graph.memory();
    memory.begin(top.stack);
    if (top.frame != frame &&
        !(memory.is_on_own_stack(top.stack) && memory.is_on_own_stack(stack))) {
      return; // it is a fiber's
    }
    drop_outermost_calls(thread_state, thread_state.depth - 1);
  }
}

std::span<const abi::Anchor> anchors_of(const abi::Work& work) {
  return {work.anchors, work.anchor_count};
}

uint16_t allocation_of(const abi::Anchor& anchor, const void* frame) {
  return anchor.is_argument
             ? find_block(load<uintptr_t>(static_cast<const uint8_t*>(frame) + anchor.offset))
                   .allocation
             : 0;
}

void add_outermost_call(ThreadState& thread_state, const abi::Work& work, const void* frame,
                        uintptr_t stack) {
  OutermostCall& outermost = thread_state.outermost_calls[thread_state.depth++];
  outermost.frame = frame;
  outermost.stack = stack;
  outermost.time = ++thread_state.time;
  outermost.outer = thread_state.busy;
  for (size_t i = 0; i < std::min(anchors_of(work).size(), max_arguments); ++i) {
    outermost.allocations[i] = allocation_of(work.anchors[i], frame);
  }
  thread_state.busy = thread_state.busy | work.holds;
}

void add_anchors(Graph& graph, const abi::Work& work, const OutermostCall& outermost) {
  for (size_t i = 0; i < work.anchor_count; ++i) {
    // The call may have freed an argument, and used its memory for something else.
    if (i >= max_arguments ||
        outermost.allocations[i] == allocation_of(work.anchors[i], outermost.frame)) {
      graph.add_anchor(work.anchors[i], static_cast<const uint8_t*>(outermost.frame));
    }
  }
}

void walk_within_budget(Graph& graph, WalkBudget& budget) {
  budget.credit += credit_per_call;
  if (budget.credit < budget.needed) {
    graph.walk_on(0);
    return;
  }
  const uint64_t before = std::exchange(budget.credit, graph.walk_on(budget.credit));
  budget.needed = 2 * (before - budget.credit);
}

void visit_all(ThreadState& thread_state, const abi::Work& work, const Visitor& visitor,
               bool has_written) {
  const Graph& graph = thread_state.graph;
  thread_state.measures.begin(graph);
  for (Graph::Number number = 0; number < graph.size(); ++number) {
    const Graph::Object& object = graph[number];
    if (!graph.is_sample(number)) {
      continue;
    }
    const abi::Blame blame = !has_written ? abi::Blame::earlier
                             : !thread_state.budget.unwalked.has(object.type->bit)
                                 ? abi::Blame::this_call
                             : object.margin > 0 ? abi::Blame::near
                                                 : abi::Blame::far;
    visitor.visit(visitor.context, {&work, &graph, &thread_state.measures, number, blame},
                  thread_state.seen);
  }
}

void note_columns(SeenGraphs& graphs, const abi::Work& work, const Visitor& visitor) {
  for (const abi::LinkedType* type : std::span(work.types, work.type_count)) {
    const uint32_t columns = graphs.add_type(*type) ? type->column_count : 0;
    for (uint32_t column = 0; column < columns; ++column) {
      if (visitor.reads(visitor.context, *type, column)) {
        graphs.note_column(*type, type->columns[column]);
      }
    }
  }
}

/// Returns whether all that the call may have changed was seen.
bool walk(ThreadState& thread_state, const abi::Work& work, const OutermostCall& outermost,
          const Visitor& visitor, bool has_written) {
  const uint64_t writers = writing_threads.load();
  const auto is_wanted = [&](const abi::LinkedType* type) {
    return !outermost.outer.has(type->bit) && visitor.wants(visitor.context, *type);
  };
  if (static_cast<uint32_t>(writers) > (thread_state.is_writer ? 1 : 0) ||
      std::none_of(work.types, work.types + work.type_count, is_wanted)) {
    return false;
  }
  Graph& graph = thread_state.graph;
  graph.begin(outermost.outer, writers);
  add_anchors(graph, work, outermost);
  graph.walk_near({&thread_state.touched, outermost.time});
  if (has_written) {
    walk_within_budget(graph, thread_state.budget);
  } else {
    graph.walk_on(steps_after_reading + thread_state.budget.readings);
  }
  if (graph.is_disturbed()) {
    return false;
  }
  note_columns(thread_state.seen_graphs, work, visitor);
  if (thread_state.seen_graphs.add(graph)) {
    visit_all(thread_state, work, visitor, has_written);
  }
  return graph.is_complete();
}

void finish(ThreadState& thread_state, const abi::Work& work, const OutermostCall& outermost,
            const Visitor* visitor) {
  WalkBudget& budget = thread_state.budget;
  if (visitor != nullptr && visitor->run != budget.run) {
    budget = {.run = visitor->run, .credit = first_credit};
    thread_state.seen.clear();
    thread_state.seen_graphs.clear();
  }
  if (thread_state.seen.size() > max_remembered) {
    thread_state.seen.clear();
  }
  const TypeSet due = work.holds & ~outermost.outer;
  const bool has_written = !(thread_state.written & due).empty();
  if (!has_written && !std::has_single_bit(++budget.readings)) {
    return;
  }
  if ((visitor == nullptr || !walk(thread_state, work, outermost, *visitor, has_written)) &&
      has_written) {
    budget.unwalked = budget.unwalked | due;
  }
}

[[gnu::noinline]] TACIT_PROBE void add_touch(ThreadState& thread_state, const void* object,
                                             Touch& latest) {
  const ReentryGuard inside(thread_state);
  if (thread_state.touched.size() > max_remembered) {
    thread_state.touched.clear();
    ++thread_state.time;
  }
  thread_state.touched[address_of(object)] = thread_state.time;
  latest = {object, thread_state.time};
}

} // namespace

void start_objects() {
  if (!has_worker_key && pthread_key_create(&worker_key, release_thread_state) == 0) {
    has_worker_key = true;
  }
}

void resume_work(const void* frame, uintptr_t stack) {
  if (ThreadState* thread_state = own_state();
      thread_state != nullptr && !thread_state->is_inside) {
    // A call that was inlined is as deep as its caller.
    while (thread_state->depth > 0 &&
           thread_state->outermost_calls[thread_state->depth - 1].stack <= stack &&
           thread_state->outermost_calls[thread_state->depth - 1].frame != frame) {
      drop_outermost_calls(*thread_state, thread_state->depth - 1);
    }
  }
}

TACIT_PROBE bool begin_work(const abi::Work& work, const void* frame, uintptr_t stack) {
  ThreadState* thread_state = own_state() != nullptr ? own_state() : add_thread_state();
  if (thread_state == nullptr || thread_state->is_inside) {
    return false;
  }
  const ReentryGuard inside(*thread_state);
  drop_abandoned(*thread_state, frame, stack);
  const bool is_first =
      !(work.holds & ~thread_state->busy).empty() && thread_state->depth < OpenWork::max_depth;
  if (is_first) {
    add_outermost_call(*thread_state, work, frame, stack);
  }
  thread_state->written = thread_state->written | (work.writes & thread_state->busy);
  if (!thread_state->written.empty() && !std::exchange(thread_state->is_writer, true)) {
    writing_threads.fetch_add(one_more_writer);
  }
  return is_first;
}

void end_work(const abi::Work& work, const void* frame, const Visitor* visitor) {
  if (const OutermostCall* outermost = outermost_call_of(frame)) {
    ThreadState& thread_state = *own_state();
    const ReentryGuard inside(thread_state);
    finish(thread_state, work, *outermost, visitor);
    drop_outermost_calls(thread_state,
                         static_cast<uint32_t>(outermost - thread_state.outermost_calls.data()));
  }
}

TACIT_PROBE void touch(const void* object) {
  ThreadState* thread_state = own_state();
  if (thread_state == nullptr || thread_state->depth == 0 || thread_state->is_inside) {
    return;
  }
  auto& touches = thread_state->latest_touches;
  Touch& latest = touches[address_of(object) / abi::granule % touches.size()];
  if (latest.object != object || latest.time != thread_state->time) {
    add_touch(*thread_state, object, latest);
  }
}

} // namespace tacit::runtime
