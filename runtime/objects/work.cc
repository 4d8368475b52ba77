// A call that changed objects is followed by a walk. Its near part is paid for by the links that
// the call touched. The rest is paid from a credit, which starts high enough for small structures
// to be walked whole every time, and then grows by a little for each call. The next such walk waits
// until twice the cost of the last has been saved, so n calls cost time in proportion to n.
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
/// Objects that only code without probes changes are seen after the calls that read them: after the
/// 1st, 2nd, 4th and so on, each time with this many steps and one for each such call.
constexpr uint64_t steps_after_reading = 256;
constexpr size_t max_holders = 64;
constexpr size_t max_arguments = 8;
constexpr size_t max_remembered = size_t{1} << 20U;
constexpr uint64_t one_more_writer = (uint64_t{1} << 32U) + 1;

/// The outermost call that is at work on some types.
struct Holder {
  const void* frame;
  uintptr_t stack;
  uint64_t time;
  TypeSet outer;                                   ///< that other calls were at work on before
  std::array<uint16_t, max_arguments> allocations; ///< of its anchors' blocks, on entry
};

/// What a thread has left for walks in one run.
struct Allowance {
  uint32_t run;
  uint64_t credit;
  uint64_t needed; ///< for the next whole walk
  uint64_t readings;
  TypeSet neglected; ///< some call on these was not followed by a whole walk
};

struct Worker {
  bool is_inside; ///< so a signal handler keeps out
  bool is_writer; ///< it counts in `writing_threads`
  uint32_t depth;
  uint64_t time;
  const void* last_touched;
  TypeSet busy;
  TypeSet written;
  Map<uint64_t> touched;
  std::array<Holder, max_holders> holders;
  Allowance allowance;
  Set seen;
  SeenGraphs seen_graphs;
  Measures measures;
  Graph graph;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local Worker* own_worker = nullptr;
pthread_key_t worker_key;
std::atomic<bool> has_worker_key = false;

class Inside {
public:
  explicit Inside(Worker& worker) : worker_(worker) {
    worker_.is_inside = true;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  ~Inside() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    worker_.is_inside = false;
  }
  Inside(const Inside&) = delete;
  Inside& operator=(const Inside&) = delete;

private:
  Worker& worker_;
};

/// Ends the work of the holders from `depth` on.
void drop_holders(Worker& worker, uint32_t depth) {
  worker.depth = depth;
  worker.busy = worker.holders[depth].outer;
  worker.written = worker.written & worker.busy;
  if (depth == 0) {
    worker.touched.clear();
  }
  if (worker.written.empty() && std::exchange(worker.is_writer, false)) {
    writing_threads.fetch_sub(1);
  }
}

void end_worker(void* memory) {
  auto* worker = static_cast<Worker*>(memory);
  own_worker = nullptr;
  drop_holders(*worker, 0);
  worker->touched.release();
  worker->seen.release();
  worker->seen_graphs.release();
  worker->measures.release();
  worker->graph.release();
  system_call(SYS_munmap, worker, sizeof(Worker));
}

[[gnu::cold, gnu::noinline]] Worker* add_worker() {
  own_worker = has_worker_key ? map_memory<Worker>(sizeof(Worker)) : nullptr;
  if (own_worker != nullptr) {
    own_worker->allowance.credit = first_credit;
    pthread_setspecific(worker_key, own_worker);
  }
  return own_worker;
}

/// A call that was left by longjmp shows when another begins above it, or in its very frame.
void drop_abandoned(Worker& worker, const void* frame, uintptr_t stack) {
  while (worker.depth > 0) {
    const Holder& top = worker.holders[worker.depth - 1];
    if (top.stack >= stack && top.frame != frame) [[likely]] {
      return;
    }
    Memory& memory = worker.graph.memory();
    memory.begin(top.stack);
    if (top.frame != frame &&
        !(memory.is_on_own_stack(top.stack) && memory.is_on_own_stack(stack))) {
      return; // it is a fiber's
    }
    drop_holders(worker, worker.depth - 1);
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

void add_holder(Worker& worker, const abi::Work& work, const void* frame, uintptr_t stack) {
  Holder& holder = worker.holders[worker.depth++];
  holder.frame = frame;
  holder.stack = stack;
  holder.time = ++worker.time;
  holder.outer = worker.busy;
  for (size_t i = 0; i < std::min(anchors_of(work).size(), max_arguments); ++i) {
    holder.allocations[i] = allocation_of(work.anchors[i], frame);
  }
  worker.busy = worker.busy | work.holds;
  worker.last_touched = nullptr;
}

const Holder* holder_of(const void* frame) {
  const Worker* worker = own_worker;
  for (uint32_t depth = worker == nullptr || worker->is_inside ? 0 : worker->depth; depth-- > 0;) {
    if (worker->holders[depth].frame == frame) {
      return &worker->holders[depth];
    }
  }
  return nullptr;
}

void add_anchors(Graph& graph, const abi::Work& work, const Holder& holder) {
  for (size_t i = 0; i < work.anchor_count; ++i) {
    // The call may have freed an argument, and used its memory for something else.
    if (i >= max_arguments ||
        holder.allocations[i] == allocation_of(work.anchors[i], holder.frame)) {
      graph.add_anchor(work.anchors[i], static_cast<const uint8_t*>(holder.frame));
    }
  }
}

void walk_on_credit(Graph& graph, Allowance& allowance) {
  allowance.credit += credit_per_call;
  if (allowance.credit < allowance.needed) {
    graph.walk_on(0);
    return;
  }
  const uint64_t before = std::exchange(allowance.credit, graph.walk_on(allowance.credit));
  allowance.needed = 2 * (before - allowance.credit);
}

void visit_all(Worker& worker, const abi::Work& work, const Visitor& visitor, bool has_written) {
  const Graph& graph = worker.graph;
  worker.measures.begin(graph);
  for (Graph::Number number = 0; number < graph.size(); ++number) {
    const Graph::Object& object = graph[number];
    if (!graph.is_sample(number)) {
      continue;
    }
    const abi::Blame blame = !has_written ? abi::Blame::earlier
                             : !worker.allowance.neglected.has(object.type->bit)
                                 ? abi::Blame::this_call
                             : object.margin > 0 ? abi::Blame::near
                                                 : abi::Blame::far;
    visitor.visit(visitor.context, {&work, &graph, &worker.measures, number, blame}, worker.seen);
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
bool walk(Worker& worker, const abi::Work& work, const Holder& holder, const Visitor& visitor,
          bool has_written) {
  const uint64_t writers = writing_threads.load();
  const auto is_wanted = [&](const abi::LinkedType* type) {
    return !holder.outer.has(type->bit) && visitor.wants(visitor.context, *type);
  };
  if (static_cast<uint32_t>(writers) > (worker.is_writer ? 1 : 0) ||
      std::none_of(work.types, work.types + work.type_count, is_wanted)) {
    return false;
  }
  Graph& graph = worker.graph;
  graph.begin(holder.outer, writers);
  add_anchors(graph, work, holder);
  graph.walk_near({&worker.touched, holder.time});
  if (has_written) {
    walk_on_credit(graph, worker.allowance);
  } else {
    graph.walk_on(steps_after_reading + worker.allowance.readings);
  }
  if (graph.is_disturbed()) {
    return false;
  }
  note_columns(worker.seen_graphs, work, visitor);
  if (worker.seen_graphs.add(graph)) {
    visit_all(worker, work, visitor, has_written);
  }
  return graph.is_complete();
}

void finish(Worker& worker, const abi::Work& work, const Holder& holder, const Visitor* visitor) {
  Allowance& allowance = worker.allowance;
  if (visitor != nullptr && visitor->run != allowance.run) {
    allowance = {.run = visitor->run, .credit = first_credit};
    worker.seen.clear();
    worker.seen_graphs.clear();
  }
  if (worker.seen.size() > max_remembered) {
    worker.seen.clear();
  }
  const TypeSet due = work.holds & ~holder.outer;
  const bool has_written = !(worker.written & due).empty();
  if (!has_written && !std::has_single_bit(++allowance.readings)) {
    return;
  }
  if ((visitor == nullptr || !walk(worker, work, holder, *visitor, has_written)) && has_written) {
    allowance.neglected = allowance.neglected | due;
  }
}

} // namespace

void start_objects() {
  if (!has_worker_key && pthread_key_create(&worker_key, end_worker) == 0) {
    has_worker_key = true;
  }
}

void resume_work(const void* frame, uintptr_t stack) {
  if (Worker* worker = own_worker; worker != nullptr && !worker->is_inside) {
    // A call that was inlined is as deep as its caller.
    while (worker->depth > 0 && worker->holders[worker->depth - 1].stack <= stack &&
           worker->holders[worker->depth - 1].frame != frame) {
      drop_holders(*worker, worker->depth - 1);
    }
  }
}

bool begin_work(const abi::Work& work, const void* frame, uintptr_t stack) {
  Worker* worker = own_worker != nullptr ? own_worker : add_worker();
  if (worker == nullptr || worker->is_inside) {
    return false;
  }
  const Inside inside(*worker);
  drop_abandoned(*worker, frame, stack);
  const bool is_first = !(work.holds & ~worker->busy).empty() && worker->depth < max_holders;
  if (is_first) {
    add_holder(*worker, work, frame, stack);
  }
  worker->written = worker->written | (work.writes & worker->busy);
  if (!worker->written.empty() && !std::exchange(worker->is_writer, true)) {
    writing_threads.fetch_add(one_more_writer);
  }
  return is_first;
}

bool is_outermost(const void* frame) {
  return holder_of(frame) != nullptr;
}

void end_work(const abi::Work& work, const void* frame, const Visitor* visitor) {
  if (const Holder* holder = holder_of(frame)) {
    Worker& worker = *own_worker;
    const Inside inside(worker);
    finish(worker, work, *holder, visitor);
    drop_holders(worker, static_cast<uint32_t>(holder - worker.holders.data()));
  }
}

TACIT_PROBE void touch(const void* object) {
  Worker* worker = own_worker;
  if (worker == nullptr || worker->depth == 0 || worker->last_touched == object ||
      worker->is_inside) {
    return;
  }
  const Inside inside(*worker);
  if (worker->touched.size() > max_remembered) {
    worker->touched.clear();
  }
  worker->last_touched = object;
  worker->touched[address_of(object)] = worker->time;
}

} // namespace tacit::runtime
