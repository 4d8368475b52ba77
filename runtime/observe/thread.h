// One thread's state: its open calls, and its totals for the current test.
#pragma once

#include "runtime/observe/walker.h"

namespace tacit::runtime {

struct Frame {
  const abi::FunctionSlot* slot;
  bool is_inside;     ///< it runs the library's code
  bool is_crossing;   ///< it has a Crossing
  bool is_muted;      ///< it is, or is within, a callback that is not logged
  bool is_allocation; ///< the library is asking the test for memory
};

/// A call into the library, or out of it.
struct Crossing {
  const abi::FunctionSlot* slot;
  const uint64_t* arguments;
  uint32_t test;
  uint32_t number; ///< within the test, from 1; 0 if it is only summed with others
  uint64_t serial;
  uint64_t count; ///< of the calls of this function in the test
  uint64_t birth;
  uint64_t inputs;
  uint64_t refusals;       ///< a digest of the allocations that the test has failed within it
  uint64_t stale_pointers; ///< pointers to freed memory that its objects had when it began
  uint64_t work;           ///< these five are the thread's totals when the call began
  uint64_t allocated;
  uint64_t requests;
  uint64_t releases;
  size_t deepest;
  size_t level;
  int error_number;
  bool is_callback;
  bool itemizes;
  bool sets_errno;
  bool uses_globals;
};

/// The calls of one function in one test.
struct FunctionCalls {
  uint64_t count;
  abi::Name name;
  abi::Name entity;
  uint64_t folded_inputs;
  Vector<abi::Facet> folded;
};

/// Its initial state is all zeros.
struct Thread {
  uint32_t id;
  bool is_busy; ///< the thread is inside the runtime
  Vector<Frame> frames;
  Vector<Crossing> crossings;
  uint64_t work;
  uint64_t work_at_crossing;
  uint64_t allocated; ///< bytes
  uint64_t requests;  ///< for memory, to the test's allocator
  uint64_t requested; ///< a digest of the sizes in the last of those
  uint64_t releases;
  size_t deepest;
  Vector<uintptr_t> places;  ///< of the arguments of the call that is being walked
  Vector<abi::Facet> facets; ///< of all the walks for one event

  uint32_t test; ///< the test that the fields below belong to
  uint32_t call_count;
  uint32_t copies; ///< how many processes were forked to call observers
  Map<FunctionCalls> tallies;
  /// For each handle, the number of the first call that involved its object.
  Map<uint64_t> births;
  Set lent_blocks; ///< that callbacks allocated
  Walker walker;
};

struct CurrentTest {
  abi::Name name;
  uint32_t number; ///< of its event among the log's tests, from 1
  uint32_t thread; ///< that began it
};
inline constinit CurrentTest current_test{};

void open_crossing(Thread& thread, const abi::FunctionSlot& slot, const uint64_t* arguments);
/// Without a result, the call has been left by an exception or a longjmp.
void close_crossing(Thread& thread, const void* result, const void* exception);
void log_folded_calls(Thread& thread);
/// So that what was printed belongs to the call or the test that printed it.
void flush_standard_streams();

} // namespace tacit::runtime
