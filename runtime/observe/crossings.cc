// What is logged of a call that crosses the interface.
//
// The walk of its values is paid for by the call's own work, and by an allowance that shrinks as
// the test calls the function again and again. So n calls on n nodes cost O(n log n). The allowance
// depends only on the calls that the test makes, so both versions cut a walk short at the same
// place.
#include "runtime/observe/forked_observers.h"
#include "runtime/observe/log.h"
#include "runtime/observe/thread.h"

#include <bit>
#include <cstdio>
#include <string_view>
#include <utility>

#include <stdio_ext.h>
#include <sys/single_threaded.h>
#include <unwind.h>

namespace tacit::runtime {
namespace {

using abi::Event;
using abi::EventKind;
using abi::Facet;
using abi::Member;
using abi::mix;
using abi::Shape;
using abi::ValueKind;

/// Later calls of a function in a test are summed, which bounds the log.
constexpr uint64_t max_logged_calls = uint64_t{1} << 14U;
/// After so many calls, observers are called only this many more times each time that the count
/// doubles.
constexpr uint64_t always_asked_calls = 256;
/// A forked copy costs as much as a small test. One is made after so many calls of a function, and
/// then each time that the count doubles.
constexpr uint64_t always_forked_calls = 4;
constexpr uint32_t max_copies_of_test = 64;
constexpr uint64_t steps_of_forked_answer = uint64_t{1} << 14U;

std::atomic<uint64_t> last_serial = 0;

uint64_t lowest_bit(uint64_t number) {
  return number & -number;
}

uint64_t steps_for(uint64_t count, uint64_t work) {
  constexpr uint64_t least = 16;
  constexpr uint64_t for_first_calls = uint64_t{1} << 22U;
  constexpr uint64_t for_later_calls = uint64_t{1} << 18U;
  constexpr uint64_t per_work = 16;
  return std::bit_floor(least + for_first_calls / count / count + for_later_calls / (count + 64) +
                        2 * lowest_bit(count) + (count > max_logged_calls ? 0 : per_work * work));
}

/// True for the first `always` calls of a function, and then for as many more each time that the
/// count doubles.
bool is_sampled(uint64_t count, uint64_t always) {
  return lowest_bit(count) * always >= count;
}

/// A function's parameters and its result, and where each is.
class Arguments {
public:
  Arguments(Thread& thread, const Crossing& call, const void* result)
      : module_(*call.slot->module), function_(*call.slot->function),
        members_(members_of(module_, function_)), places_(thread.places) {
    places_.shrink_to(0);
    for (size_t i = 0; i < count(); ++i) {
      places_.push(members_[i].is_in_frame ? address_of(&call.arguments[i]) : call.arguments[i]);
    }
    places_.push(address_of(result));
  }

  [[nodiscard]] size_t count() const { return function_.parameter_count; }
  [[nodiscard]] const abi::ObservedType& type(size_t index) const {
    return module_.types[members_[index].type];
  }
  [[nodiscard]] uint64_t word(size_t index) const {
    uint64_t value = 0;
    copy_bytes(reinterpret_cast<uint8_t*>(&value), at_address(places_[index]),
               std::min<size_t>(type(index).bytes, sizeof value));
    return value;
  }
  [[nodiscard]] bool has_result() const { return type(count()).shape != Shape::unknown; }

  [[nodiscard]] bool is_output(size_t index) const {
    return type(index).shape == Shape::pointer && !type(index).is_read_only;
  }
  [[nodiscard]] uint8_t root(size_t index) const {
    return index == count() ? abi::result_root : std::min<size_t>(index, abi::result_root - 1);
  }

  /// The words that lead to freed memory, at the start of the object that an argument points to.
  [[nodiscard]] uint64_t stale_pointers(size_t index, Memory& memory) const {
    constexpr size_t most_bytes = 512;
    const abi::ObservedType& object = module_.types[type(index).element];
    const size_t bytes = std::min<size_t>(object.bytes, most_bytes);
    const uint8_t* data = is_output(index) && object.shape == Shape::record && bytes != 0
                              ? memory.peek(word(index), bytes)
                              : nullptr;
    uint64_t stale = 0;
    for (size_t at = 0; data != nullptr && at + sizeof(uintptr_t) <= bytes;
         at += sizeof(uintptr_t)) {
      stale += is_freed(load<uintptr_t>(data + at)) ? 1 : 0;
    }
    return stale;
  }
  [[nodiscard]] uint64_t stale_pointers(Memory& memory) const {
    uint64_t stale = 0;
    for (size_t i = 0; i < count(); ++i) {
      stale += stale_pointers(i, memory);
    }
    return stale;
  }

  void walk(Walker& walker, size_t index) const {
    walker.add_root(module_, members_, {places_.begin(), places_.size()}, index, root(index));
  }

private:
  const abi::ObservedModule& module_;
  const abi::ObservedFunction& function_;
  std::span<const Member> members_;
  Vector<uintptr_t>& places_;
};

void start_test_if_new(Thread& thread) {
  if (thread.test != current_test.number) {
    thread.test = current_test.number;
    thread.call_count = 0;
    thread.copies = 0;
    thread.tallies.clear();
    thread.births.clear();
  }
}

void fold(FunctionCalls& tally, const Crossing& call, std::span<const Facet> facets) {
  for (const Facet& facet : facets) {
    if (facet.member() >= Facet::untyped && facet.member() <= Facet::identity) {
      continue;
    }
    Facet* sum = std::ranges::find(tally.folded, facet.key, &Facet::key);
    sum = sum != tally.folded.end() ? sum : &tally.folded.push({facet.key, 0});
    sum->digest += mix(call.count, facet.digest) & ~Facet::coverage_mask;
    sum->digest |= facet.coverage() == Facet::coverage_mask ? Facet::coverage_mask : 0;
  }
}

/// Merges the histories of the handles among a call's values.
uint64_t join_histories(Thread& thread, uint64_t birth, bool are_new) {
  constexpr size_t max_joined = 4;
  const auto& all = thread.walker.handles();
  const std::span handles(all.begin(), std::min(all.size(), max_joined));
  for (const uint64_t handle : handles) {
    const uint64_t* known = are_new ? nullptr : thread.births.find(handle);
    birth = known != nullptr ? std::min(birth, *known) : birth;
  }
  for (const uint64_t handle : handles) {
    thread.births[handle] = birth;
  }
  return birth;
}

bool looks_like_failure(const Arguments& arguments) {
  if (!arguments.has_result()) {
    return false;
  }
  const abi::ObservedType& type = arguments.type(arguments.count());
  const uint64_t word = arguments.word(arguments.count());
  const bool is_negative = type.is_signed && type.bytes <= 8 && word >> (8 * type.bytes - 1) != 0;
  return type.shape == Shape::pointer ? word == 0 : type.shape == Shape::integer && is_negative;
}

void walk_result(Thread& thread, const Crossing& call, const Arguments& arguments) {
  if (!arguments.has_result()) {
    return;
  }
  const size_t result = arguments.count();
  arguments.walk(thread.walker, result);
  join_histories(thread, call.birth, /*are_new=*/true);
  // For a handle without observers, its identity is all that can be compared. But a freed block may
  // have the same address as a new one.
  const abi::ObservedType& type = arguments.type(result);
  if (type.shape == Shape::pointer && arguments.word(result) != 0 &&
      thread.releases == call.releases && record_in(*call.slot->module, type.element) != nullptr) {
    size_t same = 0;
    while (arguments.type(same).shape != Shape::pointer ||
           arguments.word(same) != arguments.word(result)) {
      ++same;
    }
    thread.walker.add_number(abi::result_root | Facet::identity, 0, ValueKind::pointer,
                             same == result ? 1 : 2 + same);
  }
}

void walk_outputs(Thread& thread, const Crossing& call, const Arguments& arguments) {
  const abi::ObservedFunction& function = *call.slot->function;
  if (function.is_disposal || writes_nothing(function)) {
    return;
  }
  Walker& walker = thread.walker;
  const bool has_disposed = thread.releases != call.releases && !function.is_constructor &&
                            arguments.stale_pointers(walker.memory()) > call.stale_pointers;
  for (size_t i = 0; i < arguments.count(); ++i) {
    if (has_disposed && arguments.stale_pointers(i, walker.memory()) > 0) {
      // Its observers would read freed memory.
      walker.add_number(arguments.root(i) | Facet::disposed, 0, ValueKind::natural, 1);
      const bool asks = walker.set_asking(false);
      arguments.walk(walker, i);
      walker.set_asking(asks);
    } else if (arguments.is_output(i)) {
      arguments.walk(walker, i);
    }
  }
  if (function.is_constructor) {
    join_histories(thread, call.birth, /*are_new=*/true);
  }
}

/// The message of a class that derives from std::exception, going by the Itanium ABI.
const char* message_of(const void* object, uintptr_t type, Memory& memory) {
  const auto word = [&](uintptr_t address, size_t index) {
    const uint8_t* data = memory.peek(address + index * sizeof(uint64_t), sizeof(uint64_t));
    return data == nullptr ? 0 : load<uint64_t>(data);
  };
  const auto has_name = [&](uintptr_t info, std::string_view wanted) {
    const uint8_t* name = memory.peek(word(info, 1), wanted.size());
    return name != nullptr && std::ranges::equal(std::span(name, wanted.size()), wanted);
  };
  // The type of a class with one base has that of the base as its third word.
  while (has_name(word(word(type, 0) - sizeof(uint64_t), 0), "N10__cxxabiv120__si_class")) {
    type = word(type, 2);
  }
  if (!has_name(type, "St9exception")) {
    return "";
  }
  using What = const char* (*)(const void*);
  constexpr size_t after_destructors = 2;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<What>(word(word(address_of(object), 0), after_destructors))(object);
}

void walk_exception(Walker& walker, const void* exception) {
  const auto* header = static_cast<const _Unwind_Exception*>(exception);
  constexpr uint64_t cxx_language = 0x432B2B; // "C++", before a byte that says if it is rethrown
  if (header == nullptr || (header->exception_class >> 8U & 0xFF'FFFF) != cxx_language) {
    walker.add_text(abi::exception_root, 0, header == nullptr ? "longjmp" : "foreign");
    return;
  }
  // Ten words before this header is the thrown type, or the object of a rethrown exception.
  constexpr size_t distance = 10 * sizeof(uint64_t);
  const auto first_word = [](uintptr_t at) { return load<uint64_t>(at_address(at - distance)); };
  uintptr_t object = address_of(header + 1);
  if ((header->exception_class & 0xFFU) != 0) {
    const bool is_libcxx = header->exception_class >> 32U == 0x434C'4E47; // "CLNG"
    object = first_word(address_of(header) - (is_libcxx ? sizeof(uint64_t) : 0));
  }
  const uintptr_t type = first_word(object - sizeof *header);
  const char* name = at_address<const char>(load<uint64_t>(at_address(type + sizeof(uint64_t))));
  name += *name == '*' ? 1 : 0; // a type of one file
  walker.add_text(abi::exception_root, 0, name);
  if (const ThrownType* thrown =
          find_thrown_type(abi::name_of(std::span(name, text_size(name, SIZE_MAX))))) {
    walker.add_root(*thrown->module, {thrown->member, 1}, {&object, 1}, 0, abi::thrown_root);
  }
  walker.add_text(abi::exception_root | Facet::pointee, 0,
                  message_of(at_address(object), type, walker.memory()));
}

void keep_facets(Thread& thread) {
  for (const Facet& facet : thread.walker.finish()) {
    thread.facets.push(facet);
  }
}

void ask_about_library(Walker& walker, const Observer& observer) {
  const abi::ObservedModule& module = *observer.module;
  const abi::ObservedFunction& function = *observer.function;
  const uint32_t type = members_of(module, function).back().type;
  const uint64_t key = function.name | abi::global_root;
  alignas(std::max_align_t) std::array<uint8_t, abi::max_result_bytes> answer{};
  if (!walker.observer_caller().ask(function.name, module.stubs[function.stub - 1], 0, 0,
                                    answer.data())) {
    walker.add_number(key, key, ValueKind::name, 0);
    return;
  }
  // An object that the library was given may have been freed since, and its memory reused.
  const auto address = load<uintptr_t>(answer.data());
  if (module.types[type].shape == Shape::pointer &&
      (walker.memory().is_on_own_stack(address) || is_freed(address) ||
       walker.memory().extent(address).exact)) {
    walker.add_number(key, key, ValueKind::pointer, 1);
  } else {
    walker.add_value(module, type, address_of(answer.data()), key);
  }
}

/// Each part has an allowance of its own, so that a large one hides nothing else.
void walk_global_state(Thread& thread, const Crossing& call) {
  const size_t parts = public_variables().size() + observers_of_library().size();
  if (call.is_callback || call.number == 0 || !is_sampled(call.count, always_asked_calls) ||
      parts == 0 || writes_nothing(*call.slot->function)) {
    return;
  }
  const WalkSettings settings{
      std::bit_floor(std::max<uint64_t>(steps_for(call.count, 0) / parts, 1)),
      __libc_single_threaded != 0, call.itemizes, thread.id, true};
  for (const auto& [variable, module, address] : public_variables()) {
    thread.walker.begin(settings);
    thread.walker.add_value(*module, variable->type, address_of(address),
                            variable->name | abi::global_root);
    keep_facets(thread);
  }
  for (const Observer& observer :
       settings.asks ? observers_of_library() : std::span<const Observer>()) {
    thread.walker.begin(settings);
    ask_about_library(thread.walker, observer);
    keep_facets(thread);
  }
}

/// For the objects that the last walk met. Not within a callback, where they may be half changed.
void ask_forked_observers(Thread& thread, const Crossing& call) {
  const abi::ObservedFunction& function = *call.slot->function;
  const bool is_within_callback = thread.crossings.size() > 1;
  const bool is_sampled_call =
      call.number != 0 && (call.count <= always_forked_calls || std::has_single_bit(call.count));
  if (thread.walker.subjects().count == 0 || is_within_callback || !is_sampled_call ||
      writes_nothing(function)) {
    return;
  }
  if (++thread.copies > max_copies_of_test) {
    if (thread.copies == max_copies_of_test + 1) {
      log_unseen(abi::Unseen::later_objects, 0);
    }
    return;
  }
  if (!ask_in_forked_copy(thread.walker,
                          {steps_of_forked_answer, false, call.itemizes, thread.id, true},
                          thread.facets)) {
    log_unseen(abi::Unseen::observers, function.name);
  }
}

} // namespace

void flush_standard_streams() {
  for (FILE* stream : {stdout, stderr}) {
    if (__fpending(stream) > 0 && stream->_fileno >= 0) {
      (void)fflush(stream);
    }
  }
}

void open_crossing(Thread& thread, const abi::FunctionSlot& slot, const uint64_t* arguments) {
  const abi::ObservedFunction& function = *slot.function;
  const int error_number = errno;
  start_test_if_new(thread);
  update_interface(thread.id, /*must_log=*/false);
  flush_standard_streams();
  settle_files();
  FunctionCalls& tally = thread.tallies[function.name];
  tally.name = function.name;
  tally.entity = function.entity;
  const uint32_t number = ++tally.count > max_logged_calls ? 0 : ++thread.call_count;
  const bool is_main = thread.id == current_test.thread;
  Crossing& call = thread.crossings.push(
      {.slot = &slot,
       .arguments = arguments,
       .test = current_test.number,
       .number = number,
       .serial = ++last_serial,
       .count = tally.count,
       .allocated = thread.allocated,
       .requests = thread.requests,
       .releases = thread.releases,
       .deepest = std::exchange(thread.deepest, thread.frames.size()),
       .level = thread.frames.size(),
       .error_number = error_number,
       .is_callback = function.role != abi::Role::library,
       .itemizes = number != 0 && is_planned(abi::Instruction::Kind::itemize,
                                             abi::key_of_call(current_test.name, is_main ? 0 : 1,
                                                              is_main ? number : function.name))});
  call.work = thread.work;

  const uint64_t work = call.is_callback ? thread.work - thread.work_at_crossing : 0;
  thread.work_at_crossing = thread.work;
  Walker& walker = thread.walker;
  walker.begin({steps_for(call.count, work), false, call.itemizes, thread.id});
  const Arguments values(thread, call, nullptr);
  call.stale_pointers = values.stale_pointers(walker.memory());
  for (size_t i = function.is_constructor ? 1 : 0; i < values.count(); ++i) {
    values.walk(walker, i);
  }
  thread.facets.shrink_to(0);
  keep_facets(thread);
  const bool has_hidden_inputs =
      walker.handles().size() > 0 || !std::ranges::all_of(thread.facets, &Facet::is_whole);
  if (!call.is_callback) {
    for (const Facet& facet : thread.facets) {
      call.inputs += facet.member() == Facet::untyped ? 0 : mix(facet.key, facet.digest);
    }
    thread.facets.shrink_to(0);
  }
  call.birth = join_histories(thread, thread.call_count, /*are_new=*/false);
  walk_global_state(thread, call);
  const std::span<const Facet> facets(thread.facets.begin(), thread.facets.size());
  if (number == 0) {
    tally.folded_inputs += mix(call.count, call.inputs);
    fold(tally, call, facets);
  } else {
    const unsigned flags = (call.is_callback ? Event::is_callback : 0) |
                           (has_hidden_inputs ? Event::has_hidden_inputs : 0);
    log_event(EventKind::enter, thread.id,
              {function.name, function.signature, call.inputs, function.entity, call.birth,
               static_cast<uint8_t>(flags)},
              std::as_bytes(facets));
  }
  observation->open_call.store(call.is_callback ? 0 : call.serial, std::memory_order_relaxed);
  errno = error_number;
}

void close_crossing(Thread& thread, const void* result, const void* exception) {
  const Crossing call = thread.crossings.back();
  const int error_number = errno;
  const uint64_t work = thread.work - call.work;
  Walker& walker = thread.walker;
  const bool asks = __libc_single_threaded != 0 && is_sampled(call.count, always_asked_calls);
  constexpr uint64_t bytes_per_work = 64;
  walker.begin({steps_for(call.count, work + (thread.allocated - call.allocated) / bytes_per_work),
                asks, call.itemizes, thread.id});
  if (result == nullptr && !call.is_callback) {
    walk_exception(walker, exception);
  } else if (!call.is_callback) {
    const Arguments values(thread, call, result);
    walk_result(thread, call, values);
    walk_outputs(thread, call, values);
    // A call that succeeds may leave anything there.
    if (error_number != call.error_number && error_number != 0 &&
        (call.sets_errno || looks_like_failure(values))) {
      walker.add_number(abi::errno_root, 0, ValueKind::integer, error_number);
    }
  }
  thread.facets.shrink_to(0);
  keep_facets(thread);
  if (__libc_single_threaded == 0 && call.count == 1 && walker.has_left_out_observers()) {
    log_unseen(abi::Unseen::observers, call.slot->function->name);
  }
  flush_standard_streams();
  settle_files();
  ask_forked_observers(thread, call);
  walk_global_state(thread, call);
  const std::span<const Facet> facets(thread.facets.begin(), thread.facets.size());

  if (call.test != current_test.number) {
    // It began in another test, whose log of it has no end.
  } else if (call.number == 0) {
    fold(thread.tallies[call.slot->function->name], call, facets);
  } else {
    const unsigned flags = (call.uses_globals ? Event::uses_globals : 0) |
                           (writes_nothing(*call.slot->function) ? Event::writes_nothing : 0);
    log_event(EventKind::leave, thread.id,
              {.first = work,
               .second = thread.deepest - call.level,
               .third = call.refusals,
               .flags = static_cast<uint8_t>(flags)},
              std::as_bytes(facets));
  }
  thread.crossings.shrink_to(thread.crossings.size() - 1);
  thread.deepest = std::max(thread.deepest, call.deepest);
  const bool is_inside = call.is_callback && thread.crossings.size() > 0;
  observation->open_call.store(is_inside ? thread.crossings.back().serial : 0,
                               std::memory_order_relaxed);
  errno = error_number;
}

void log_folded_calls(Thread& thread) {
  thread.tallies.for_each([&](uint64_t /*name*/, FunctionCalls& tally) {
    if (tally.count > max_logged_calls) {
      log_event(EventKind::folded, thread.id,
                {tally.name, 0, tally.folded_inputs, tally.entity, tally.count},
                std::as_bytes(std::span(tally.folded.begin(), tally.folded.size())));
      tally.folded.release();
    }
  });
  thread.tallies.clear();
}

} // namespace tacit::runtime
