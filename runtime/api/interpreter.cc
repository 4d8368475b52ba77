// A call is skipped if an object that it needs is null or dead. An object is dead once its block is
// freed, once the library has handed it to its own allocator, or once a call has consumed it. So
// the search need not know what each call frees.
#include "runtime/api/interpreter.h"

#include "abi/api.h"
#include "runtime/api/checked_heap.h"
#include "runtime/api/heap_digest.h"
#include "runtime/api/notes.h"
#include "runtime/api/watches.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <utility>

// The stubs define these.
extern "C" {
extern const tacit::abi::CallStub tacit_stubs[]; // NOLINT(modernize-avoid-c-arrays)
/// Catches what the stub throws, and notes what callbacks were told.
void* tacit_call(tacit::abi::CallStub stub, const tacit::abi::StubArgument* arguments);
}

namespace tacit::runtime {
namespace {

using abi::EncodedArgument;
using Gives = abi::EncodedCall::Gives;
using Kind = EncodedArgument::Kind;
using Owner = CheckedHeap::Owner;
using Status = abi::CallReport::Status;

void* allocate_for_caller(size_t bytes, size_t alignment) {
  return checked_heap.is_started() ? checked_heap.allocate(bytes, alignment, Owner::caller)
                                   : aligned_alloc(std::max(alignment, sizeof(void*)), bytes);
}

bool leads_to(const void* from, const void* to) {
  checked_heap.clear_marks();
  checked_heap.reach(from);
  return checked_heap.is_reached(checked_heap.find(to));
}

/// A node leads to the others of a doubly linked list, so whoever points to any of those holds it.
unsigned relation_between(const void* first, const void* object) {
  const unsigned forward = leads_to(first, object) ? abi::is_reached_from_first : 0;
  if (leads_to(object, first)) {
    return forward | abi::reaches_first;
  }
  const CheckedHeap::Block* own = checked_heap.find(object);
  const CheckedHeap::Block* holder = checked_heap.find(first);
  const bool is_held = own != nullptr && own->owner == Owner::library &&
                       !(holder != nullptr && checked_heap.points_to_reached(*holder)) &&
                       checked_heap.is_reached_held();
  return forward | (is_held ? abi::has_other_holder : 0);
}

class Interpreter {
public:
  void run(abi::SequenceRun& session) {
    decode(session);
    for (size_t round = 0; round < session.rounds; ++round) {
      const size_t first_block = checked_heap.blocks().size();
      notes.start(session);
      std::fill_n(slots_.begin(), count_, Slot{});
      for (size_t i = 0; i < count_; i += std::max<size_t>(calls_[i].head.loop, 1)) {
        calls_[i].head.iterations == 0 ? make_noted(i) : run_loop(i);
      }
      end_objects();
      count_leaks(first_block, session);
    }
    checked_heap.check();
  }

  void note_release(const void* object) {
    const CheckedHeap::Block* block = checked_heap.find(object);
    if (object == nullptr || (block != nullptr && block->begin == object)) {
      return; // the heap will know
    }
    for (size_t i = 0; i < made_; ++i) {
      slots_[i].is_gone = slots_[i].is_gone || std::ranges::count(pointers_of(i), object) > 0;
    }
  }

private:
  struct Call {
    abi::EncodedCall head;
    const uint8_t* arguments;
    // Of all its iterations, if it is in a loop.
    uint64_t relations;
    bool has_linked;
  };
  struct Slot {
    void* object;
    bool is_gone;
    bool is_new_block;
    bool is_given_away; ///< to another object, from which it may come back
  };
  struct Prepared {
    std::array<EncodedArgument, abi::max_api_parameters> encoded;
    std::array<abi::StubArgument, abi::max_api_parameters> given;
  };

  void decode(const abi::SequenceRun& session) {
    count_ = session.calls;
    watches_writes_ = session.watches_writes;
    const uint8_t* at = session.sequence.data();
    for (Call& call : std::span(calls_).first(count_)) {
      std::memcpy(&call.head, at, sizeof call.head);
      call.arguments = at += sizeof call.head;
      for (size_t i = 0; i < call.head.arguments; ++i) {
        EncodedArgument argument{};
        std::memcpy(&argument, at, sizeof argument);
        at += sizeof argument + argument.bytes;
      }
    }
  }

  /// What must be alive for the slot to be used.
  [[nodiscard]] std::span<void* const> pointers_of(size_t slot) const {
    const abi::EncodedCall& call = calls_[slot % abi::max_calls].head;
    return call.gives == Gives::view && slots_[slot].object != nullptr
               ? std::span(static_cast<void* const*>(slots_[slot].object),
                           call.view_bytes / sizeof(void*))
               : std::span(&slots_[slot].object, 1);
  }

  [[nodiscard]] bool is_alive(size_t slot) const {
    return !slots_[slot].is_gone && std::ranges::none_of(pointers_of(slot), [](const void* each) {
      const CheckedHeap::Block* block = checked_heap.find(each);
      return block != nullptr && block->owner == Owner::nobody;
    });
  }

  Status give_object(size_t call, const EncodedArgument& argument, abi::StubArgument& given) const {
    const Slot& slot = slots_[argument.slot];
    const bool has_expired = calls_[argument.slot % abi::max_calls].head.gives == Gives::text &&
                             checked_heap.is_started() && !slot.is_new_block &&
                             argument.slot + 1U != call;
    if (slot.object == nullptr || has_expired) {
      return Status::lacks_object;
    }
    given.pointer = slot.object;
    if (slot.is_given_away || !is_alive(argument.slot)) {
      return Status::has_dead_object;
    }
    given.pointer = argument.cast == 0 ? slot.object : tacit_stubs[argument.cast](&given);
    return Status::made;
  }

  Status prepare(size_t call, bool is_later_iteration, Prepared& prepared) const {
    const uint8_t* at = calls_[call].arguments;
    for (size_t i = 0; i < calls_[call].head.arguments; ++i) {
      EncodedArgument& argument = prepared.encoded[i];
      std::memcpy(&argument, at, sizeof argument);
      abi::StubArgument& given = prepared.given[i];
      given = {static_cast<long long>(argument.number), std::bit_cast<double>(argument.number),
               nullptr};
      if (argument.kind == Kind::object) {
        if (is_later_iteration && argument.carried != abi::no_call) {
          argument.slot = abi::max_calls + argument.carried;
        }
        if (const Status status = give_object(call, argument, given); status != Status::made) {
          return status;
        }
      } else if (argument.kind >= Kind::input) {
        auto* bytes = static_cast<uint8_t*>(
            argument.kind == Kind::guarded_input && checked_heap.is_started()
                ? checked_heap.allocate_guarded(argument.bytes)
                : allocate_for_caller(argument.bytes + argument.terminator_bytes, 1));
        std::memcpy(bytes, at + sizeof argument, argument.bytes);
        std::memset(bytes + argument.bytes, 0, argument.terminator_bytes);
        given = {.number = argument.bytes, .pointer = bytes};
      }
      at += sizeof argument + argument.bytes;
    }
    return Status::made;
  }

  /// Returns whether they are all allowed.
  static bool find_relations(const Prepared& prepared, size_t count, abi::CallReport& report) {
    const void* first = nullptr;
    for (size_t i = 0; i < count && checked_heap.is_started(); ++i) {
      const void* object = prepared.given[i].pointer;
      if (prepared.encoded[i].relations != 0 && first == nullptr) {
        first = object;
      } else if (prepared.encoded[i].relations != 0) {
        const unsigned relation = relation_between(first, object);
        report.relations |= uint64_t{relation} << abi::relation_bits * i;
        if ((prepared.encoded[i].relations >> relation & 1U) == 0) {
          return false;
        }
      }
    }
    return true;
  }

  static bool are_linked(const Prepared& prepared, size_t count) {
    const void* first = nullptr;
    for (size_t i = 0; i < count && checked_heap.is_started(); ++i) {
      const void* object = prepared.given[i].pointer;
      if (prepared.encoded[i].relations != 0 && first == nullptr) {
        first = object;
      } else if (prepared.encoded[i].relations != 0 && !leads_to(first, object)) {
        return false;
      }
    }
    return true;
  }

  /// Whatever a call leaves beyond the part that it filled in is not compared.
  static void note_output(const EncodedArgument& argument, const uint8_t* bytes) {
    size_t size = argument.bytes;
    if (const auto result = notes.number();
        argument.is_counted_by_result && result && *result != 0) {
      const auto count = static_cast<uint64_t>(*result);
      size = count <= size / argument.element_bytes ? count * argument.element_bytes : 0;
    } else if (argument.kind == Kind::output_text) {
      size = std::find(bytes, bytes + size, 0) - bytes;
    }
    notes.add(abi::Note::output, bytes, size);
  }

  void note_object(size_t call) const {
    const void* object = slots_[call].object;
    size_t same = 0;
    while (same < call && (slots_[same].object != object || !is_alive(same) ||
                           calls_[same].head.gives == Gives::text)) {
      ++same;
    }
    object == nullptr ? notes.add(abi::Note::null, nullptr, 0)
                      : notes.add_number(abi::Note::object,
                                         same == call ? abi::no_call : static_cast<int64_t>(same));
  }

  abi::CallReport make(size_t index, uint32_t iteration) {
    constexpr uint32_t checked_iterations = 3; // to check all would take quadratic time
    const bool is_later_iteration = iteration > 0;
    const abi::EncodedCall& call = calls_[index].head;
    Prepared prepared; // NOLINT(cppcoreguidelines-pro-type-member-init): it is large
    abi::CallReport report{.status = prepare(index, is_later_iteration, prepared)};
    if (report.status != Status::made) {
      return report;
    }
    if (iteration < checked_iterations && !find_relations(prepared, call.arguments, report)) {
      return {.status = Status::is_unusual};
    }
    const size_t first_block = checked_heap.blocks().size();
    const size_t releases = checked_heap.releases();
    made_ = is_later_iteration ? made_ : index;
    notes.has_thrown = false;
    checked_heap.refuse_request(call.failing_allocation);
    void* object = tacit_call(tacit_stubs[call.stub], prepared.given.data());
    report.allocations = checked_heap.requests();
    checked_heap.refuse_request(0);
    report.has_linked = iteration >= checked_iterations || are_linked(prepared, call.arguments);
    for (size_t i = 0; i < call.arguments; ++i) {
      const EncodedArgument& argument = prepared.encoded[i];
      if ((argument.kind == Kind::output || argument.kind == Kind::output_text) &&
          !notes.has_thrown) {
        note_output(argument, static_cast<const uint8_t*>(prepared.given[i].pointer));
      } else if (argument.kind == Kind::object && argument.is_consumed) {
        (i == 0 ? slots_[argument.slot].is_gone : slots_[argument.slot].is_given_away) = true;
      }
    }
    const CheckedHeap::Block* block = checked_heap.find(object);
    report.is_new_block = block != nullptr && block >= &checked_heap.blocks()[first_block] &&
                          block->begin == object && block->owner == Owner::library;
    slots_[index] = {.object = object, .is_new_block = report.is_new_block};
    made_ = std::max(made_, index + 1);
    if (call.gives == Gives::pointer && !notes.has_thrown) {
      note_object(index);
    }
    report.status = notes.has_thrown ? Status::threw : Status::made;
    report.has_freed = checked_heap.releases() != releases;
    return report;
  }

  void make_noted(size_t index) {
    notes.begin_call();
    const auto older =
        checked_heap.blocks().first(watches_writes_ ? checked_heap.blocks().size() : 0);
    const uint64_t digest = digest_of(older);
    abi::CallReport report = make(index, 0);
    report.has_written = digest_of(older) != digest;
    report.watched = watches.take();
    notes.end_call(report);
  }

  /// If any call of the loop cannot be made, all of them are skipped.
  void run_loop(size_t first) {
    const size_t end = first + calls_[first].head.loop;
    abi::CallReport report{};
    for (uint32_t iteration = 0;
         iteration < calls_[first].head.iterations && report.status == Status::made; ++iteration) {
      for (size_t i = first; i < end && report.status == Status::made; ++i) {
        report = make(i, iteration);
        calls_[i].relations = (iteration == 0 ? 0 : calls_[i].relations) | report.relations;
        calls_[i].has_linked = (iteration == 0 || calls_[i].has_linked) && report.has_linked;
      }
      std::copy(&slots_[first], &slots_[end], &slots_[abi::max_calls + first]);
    }
    const uint64_t watched = watches.take();
    for (size_t i = first; i < end; ++i) {
      slots_[i].object = report.status == Status::made ? slots_[i].object : nullptr;
      notes.begin_call();
      notes.end_call({.watched = watched,
                      .relations = calls_[i].relations,
                      .status = report.status,
                      .has_linked = calls_[i].has_linked});
    }
  }

  void end_objects() {
    for (size_t i = count_; i-- > 0;) {
      if (const uint32_t destructor = calls_[i].head.destructor;
          destructor != 0 && slots_[i].object != nullptr) {
        const abi::StubArgument object{.pointer = std::exchange(slots_[i].object, nullptr)};
        tacit_call(tacit_stubs[destructor], &object);
      }
    }
  }

  void count_leaks(size_t first_block, abi::SequenceRun& session) const {
    checked_heap.clear_marks();
    for (const Slot& slot : std::span(slots_).first(count_)) {
      checked_heap.reach(slot.is_gone || slot.is_given_away ? nullptr : slot.object);
    }
    session.live_blocks = session.lost_blocks = 0;
    for (const CheckedHeap::Block& block : checked_heap.blocks().subspan(first_block)) {
      session.live_blocks += block.owner == Owner::library ? 1 : 0;
      session.lost_blocks +=
          block.owner == Owner::library && !checked_heap.is_reached(&block) ? 1 : 0;
    }
  }

  bool watches_writes_;
  size_t count_;
  size_t made_; ///< the slots from here on are empty
  std::array<Call, abi::max_calls> calls_;
  std::array<Slot, 2 * abi::max_calls>
      slots_; ///< the second half has those of the previous iteration
};

constinit Interpreter interpreter{};

} // namespace

void interpret(abi::SequenceRun& session) {
  interpreter.run(session);
}

void note_release(const void* object) {
  interpreter.note_release(object);
}

} // namespace tacit::runtime

/// Room for an object that a stub makes.
extern "C" void* tacit_storage(size_t bytes, size_t alignment) {
  return tacit::runtime::allocate_for_caller(bytes, alignment);
}
