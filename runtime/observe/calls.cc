// Every function of the user's reports its entry and its exit. A call into the library from other
// code crosses the interface, and so does a callback, in the other direction.
#include "runtime/observe/calls.h"

#include "runtime/memory/heap.h"
#include "runtime/observe/leaks.h"
#include "runtime/observe/log.h"
#include "runtime/observe/thread.h"
#include "runtime/record/calls.h"
#include "runtime/record/faults.h"
#include "runtime/record/process.h"

#include <cstdlib>
#include <ctime>
#include <utility>

#include <pthread.h>
#include <sys/single_threaded.h>

namespace tacit::runtime {
namespace {

using abi::EventKind;
using abi::FunctionSlot;
using abi::FunctionState;
using abi::Role;

/// The level of a call that has no frame.
constexpr uint64_t unobserved = UINT64_MAX;

[[gnu::tls_model("initial-exec")]] thread_local constinit Thread* own_thread = nullptr;
pthread_key_t thread_key;

constinit Map<FunctionState*> states{};
constinit std::atomic<FunctionState*> ran_last = nullptr;

abi::Name process_name = 0;
uint32_t fork_count = 0;
/// Of the current test.
uint64_t last_traced_work = 0;
size_t start_level = 0;
size_t deepest_level = 0;
abi::Name deepest_entity = 0;

class ReentryGuard {
public:
  explicit ReentryGuard(Thread& thread)
      : thread_(thread), was_busy_(std::exchange(thread.is_busy, true)) {}
  ~ReentryGuard() { thread_.is_busy = was_busy_; }

private:
  Thread& thread_;
  bool was_busy_;
};

void release_thread(void* data) {
  auto* thread = static_cast<Thread*>(data);
  own_thread = nullptr;
  thread->frames.release();
  thread->crossings.release();
  thread->places.release();
  thread->facets.release();
  thread->tallies.release();
  thread->births.release();
  thread->lent_blocks.release();
  thread->walker.release();
  system_call(SYS_munmap, thread, sizeof(Thread));
}

Thread& this_thread() {
  if (own_thread == nullptr) [[unlikely]] {
    own_thread = map_or_trap<Thread>(1);
    own_thread->id = static_cast<uint32_t>(system_call(SYS_gettid));
    pthread_setspecific(thread_key, own_thread);
  }
  return *own_thread;
}

void add_work(Thread& thread, FunctionState& state, uint64_t work) {
  // Racing threads may lose an update here. That is harmless, since work is only compared by large
  // factors.
  state.work += work;
  thread.work += work;
  if (thread.work > last_traced_work) {
    probes_are_muted.store(true, std::memory_order_relaxed);
  }
  observation->work.store(observation->work.load(std::memory_order_relaxed) + work,
                          std::memory_order_relaxed);
}

[[gnu::noinline]] void note_run(Thread& thread, FunctionState& state) {
  if (std::atomic_ref(state.test).exchange(current_test.number) != current_test.number) {
    state.work = 0;
    state.ran_before = ran_last.exchange(&state);
  }
  state.call = thread.crossings.size() > 0 ? thread.crossings.back().serial : 0;
  log_event(EventKind::ran, thread.id, {state.entity});
}

/// How the library sizes and lays out its memory is private, so its calls to the test's allocator
/// are not logged.
bool shows_nothing(Thread& thread, const FunctionSlot& slot, const uint64_t* arguments) {
  const abi::ObservedFunction& function = *slot.function;
  bool frees = false;
  for (size_t i = 0; thread.lent_blocks.size() > 0 && i < function.parameter_count; ++i) {
    const abi::ObservedType& type = slot.module->types[members_of(*slot.module, function)[i].type];
    if (type.shape == abi::Shape::pointer && thread.lent_blocks.contains(arguments[i]) &&
        (type.is_byte || function.allocates) && !type.is_read_only) {
      frees = true;
    }
  }
  return frees || function.is_unobservable || function.allocates;
}

/// A request for 0 bytes frees a block, so a null result is not a failure.
bool note_request(Thread& thread, const FunctionSlot& slot, const uint64_t* arguments) {
  uint64_t size = 0;
  thread.requested = 0;
  for (size_t i = 0; i < slot.function->parameter_count; ++i) {
    const uint32_t type = members_of(*slot.module, *slot.function)[i].type;
    if (slot.module->types[type].shape == abi::Shape::integer) {
      size = arguments[i];
      thread.requested = abi::mix(thread.requested, size);
    }
  }
  thread.requests += size != 0 ? 1 : 0;
  return size != 0;
}

/// A failed allocation counts as an input of each open call.
void note_refusal(Thread& thread) {
  for (Crossing& call : thread.crossings) {
    call.refusals =
        abi::mix(abi::mix(call.refusals, thread.requests - call.requests), thread.requested);
  }
}

[[gnu::noinline]] void cross(Thread& thread, const FunctionSlot& slot, const uint64_t* arguments,
                             Frame& frame) {
  const ReentryGuard busy(thread);
  const bool is_callback = !frame.is_inside;
  // A thread that begins in the library is the library's own.
  const bool has_caller = thread.frames.size() > 0 || thread.id == current_test.thread;
  if (is_callback && (thread.crossings.size() == 0 || shows_nothing(thread, slot, arguments))) {
    frame.is_muted = true;
    frame.is_allocation = slot.function->allocates && note_request(thread, slot, arguments);
  } else if (has_caller && arguments != nullptr) {
    frame.is_crossing = true;
    open_crossing(thread, slot, arguments);
  }
}

uint64_t enter_hook(const FunctionSlot* slot, const uint64_t* arguments) {
  Thread& thread = this_thread();
  if (thread.is_busy || slot->function == nullptr) [[unlikely]] {
    if (thread.walker.observer_caller().is_under_way()) {
      thread.walker.observer_caller().enter(*slot);
    }
    return unobserved;
  }
  const abi::ObservedFunction& function = *slot->function;
  FunctionState& state = *slot->state;
  const size_t level = thread.frames.size();
  const Frame caller = level == 0 ? Frame{} : thread.frames.back();
  Frame frame{slot, function.role == Role::library, false, caller.is_muted};
  if (frame.is_inside != caller.is_inside && !frame.is_muted) {
    cross(thread, *slot, arguments, frame);
  }
  thread.frames.push(frame);
  if (function.role == Role::test) {
    return level;
  }
  Crossing* call = thread.crossings.size() > 0 ? &thread.crossings.back() : nullptr;
  if (state.test != current_test.number ||
      (state.is_suspect && call != nullptr && state.call != call->serial)) [[unlikely]] {
    note_run(thread, state);
  }
  if (call != nullptr) {
    call->sets_errno |= function.sets_errno;
    call->uses_globals |= function.uses_globals;
  }
  thread.deepest = std::max(thread.deepest, level + 1);
  if (level > deepest_level) [[unlikely]] {
    deepest_level = level;
    deepest_entity = state.entity;
  }
  add_work(thread, state, 1);
  return level;
}

void unwind(Thread& thread, uint64_t level, const void* exception) {
  const ReentryGuard busy(thread);
  for (; thread.frames.size() > level; thread.frames.shrink_to(thread.frames.size() - 1)) {
    if (thread.frames.back().is_crossing) {
      close_crossing(thread, nullptr, exception);
    } else if (thread.frames.back().is_allocation) {
      note_refusal(thread);
    }
  }
}

void leave_hook(const FunctionSlot* slot, uint64_t level, uint64_t iterations, const void* result) {
  Thread& thread = this_thread();
  if (level >= thread.frames.size() || thread.frames[level].slot != slot) [[unlikely]] {
    if (thread.walker.observer_caller().is_under_way()) {
      thread.walker.observer_caller().leave(*slot, iterations, result);
    }
    return;
  }
  if (level + 1 < thread.frames.size()) [[unlikely]] {
    unwind(thread, level + 1, nullptr);
  }
  if (iterations != 0) {
    add_work(thread, *slot->state, iterations);
  }
  if (thread.frames[level].is_crossing) {
    const ReentryGuard busy(thread);
    close_crossing(thread, result != nullptr ? result : slot, nullptr);
  } else if (thread.frames[level].is_allocation && is_null(result)) {
    note_refusal(thread);
  } else if (slot->function->allocates && thread.frames[level].is_muted && result != nullptr) {
    thread.lent_blocks[load<uint64_t>(static_cast<const uint8_t*>(result))] = {};
  }
  thread.frames.shrink_to(level);
}

void iterations_hook(uint64_t iterations) {
  Thread& thread = this_thread();
  if (thread.walker.observer_caller().is_under_way()) {
    thread.walker.observer_caller().charge(iterations);
  } else if (!thread.is_busy && thread.frames.size() > 0) {
    add_work(thread, *thread.frames.back().slot->state, iterations);
  }
}

uint64_t level_hook() {
  const Thread& thread = this_thread();
  return thread.is_busy ? unobserved : thread.frames.size();
}

void gives_up_hook() {
  if (ObserverCaller& observer_caller = this_thread().walker.observer_caller();
      observer_caller.is_under_way()) {
    observer_caller.give_up();
  }
}

void resume_hook(uint64_t level, const void* exception) {
  if (level != unobserved) { // an observer has jumped to the program
    gives_up_hook();
  }
  unwind(this_thread(), level, exception);
}

/// What an excluded function does for the library shows in its caller's results.
void enter_excluded_hook(const FunctionSlot* slot) {
  const Thread& thread = this_thread();
  const bool is_inside = thread.frames.size() > 0 && thread.frames.back().is_inside;
  if (!is_inside && !thread.is_busy && slot->function != nullptr &&
      !std::atomic_ref(slot->state->has_run_unseen).exchange(true)) {
    log_unseen(abi::Unseen::excluded_function, slot->function->entity);
  }
}

void on_allocation(uintptr_t address, size_t bytes) {
  Thread* thread = own_thread;
  Owner owner{.test = current_test.number};
  if (thread != nullptr && thread->frames.size() > 0 && thread->crossings.size() > 0) {
    thread->allocated += bytes;
    owner.entity = thread->frames.back().slot->function->entity;
    owner.call = thread->id == current_test.thread ? thread->crossings.back().number : 0;
  }
  note_allocation(address, bytes, owner);
}

void on_release(uintptr_t address) {
  if (own_thread != nullptr) {
    ++own_thread->releases;
  }
  note_release(address);
}

void finish_test(Thread& thread) {
  flush_standard_streams();
  settle_files();
  log_folded_calls(thread);
  for (FunctionState* each = ran_last.exchange(nullptr); each != nullptr; each = each->ran_before) {
    log_event(EventKind::work, thread.id, {.name = each->entity, .first = each->work});
  }
  log_event(EventKind::depth, thread.id,
            {.name = deepest_entity, .first = deepest_level - start_level});
}

void start_test(Thread& thread, abi::Name name, std::span<const char> title) {
  timespec now{};
  system_call(SYS_clock_gettime, long{CLOCK_MONOTONIC}, &now);
  constexpr uint64_t nanoseconds = 1'000'000'000;
  current_test = {name, current_test.number + 1, thread.id};
  deepest_level = start_level = thread.frames.size();
  observation->test = name;
  log_event(EventKind::test, thread.id,
            {.name = name,
             .number = current_test.number,
             .first = now.tv_sec * nanoseconds + now.tv_nsec},
            std::as_bytes(title));
  const bool is_whole = is_planned(abi::Instruction::Kind::trace_whole, name);
  probes_are_muted = !is_whole && !is_planned(abi::Instruction::Kind::trace, name);
  last_traced_work = is_whole ? UINT64_MAX : thread.work + abi::work_of_short_test;
}

/// The first test of a log is the process's own, whose title is its command.
void start_process(Thread& thread) {
  const std::span<const char> title = command_of_process();
  process_name = abi::name_of(title);
  start_test(thread, process_name, title);
}

void on_fork() {
  Thread& thread = this_thread();
  const ReentryGuard busy(thread);
  const int saved = errno;
  thread.id = static_cast<uint32_t>(system_call(SYS_gettid));
  const bool were_muted = probes_are_muted;
  const uint64_t traced_work = last_traced_work;
  const abi::Name parent = current_test.name;
  const uint32_t number = std::exchange(fork_count, 0);
  start_new_log();
  disown_allocations();
  ran_last = nullptr;
  // A child has no title of its own: tacit names it after the test that it was forked in.
  process_name = abi::mix(parent, number) & ~abi::root_mask;
  log_event(EventKind::test, thread.id, {.name = parent});
  start_test(thread, process_name, {});
  probes_are_muted = were_muted;
  last_traced_work = traced_work;
  update_interface(thread.id, /*must_log=*/true);
  errno = saved;
}

/// Null goes back to the process's own test.
void on_run(const char* name) {
  gives_up_hook();
  Thread& thread = this_thread();
  const int saved = errno;
  if (name == nullptr && current_test.name != process_name) {
    // A framework that tacit did not build may have caught an exception from the library.
    const Frame* inside = std::ranges::find(thread.frames, true, &Frame::is_inside);
    unwind(thread, std::max<size_t>(inside - thread.frames.begin(), start_level), nullptr);
  }
  const ReentryGuard busy(thread);
  finish_test(thread);
  const std::span title(name, name == nullptr ? 0 : text_size(name, PATH_MAX));
  fork_count = 0;
  start_test(thread, name == nullptr ? process_name : abi::name_of(title), title);
  errno = saved;
}

void on_exit_of_process(int /*status*/, void* /*argument*/) {
  gives_up_hook();
  Thread& thread = this_thread();
  const ReentryGuard busy(thread);
  finish_test(thread);
  if (__libc_single_threaded != 0) {
    // Once `main` has returned, what the stack holds is stale.
    log_leaks(thread.id, thread.frames.size() > 0 ? address_of(__builtin_frame_address(0)) : 0);
  }
}

} // namespace

void start_observing() {
  if (!join_observation()) {
    return;
  }
  pthread_key_create(&thread_key, release_thread);
  start_process(this_thread());
  pthread_atfork([] { ++fork_count; }, nullptr, on_fork);
  on_exit(on_exit_of_process, nullptr);
  watch_faults([](int number) { observation->fault = number; });
  run_listener = on_run;
  heap_listener = {on_allocation, on_release};
}

void observe(const abi::ObservedModule& module) {
  static constinit std::span<FunctionState> room;
  constexpr size_t states_per_mapping = 4096;
  for (size_t i = 0; i < module.functions.count; ++i) {
    const abi::Name entity = module.functions[i].entity;
    FunctionState*& state = states[entity];
    if (state == nullptr) {
      if (room.empty()) {
        room = {map_or_trap<FunctionState>(states_per_mapping), states_per_mapping};
      }
      state = room.data();
      room = room.subspan(1);
      *state = {entity, is_planned(abi::Instruction::Kind::suspect, entity)};
    }
    module.slots[i] = {&module.functions[i], &module, state};
  }
  add_to_interface(module);
  publish(*module.catalogue);
  log_event(EventKind::module, 0, {module.catalogue->hash});
  *module.hooks = {enter_hook,  leave_hook,    iterations_hook,    level_hook,
                   resume_hook, gives_up_hook, enter_excluded_hook};
}

void stop_observing(const abi::ObservedModule& module) {
  remove_from_interface(module);
}

} // namespace tacit::runtime
