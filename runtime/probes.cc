// The runtime's entry points: each instrumented file attaches here, and gets the table of probes.
#include "abi/probes.h"
#include "abi/checks.h"
#include "runtime/enforce/checks.h"
#include "runtime/linking.h"
#include "runtime/memory/heap.h"
#include "runtime/memory/memory.h"
#include "runtime/memory/shadow.h"
#include "runtime/memory/system.h"
#include "runtime/mutants.h"
#include "runtime/objects/work.h"
#include "runtime/observe/calls.h"
#include "runtime/observe/log.h"
#include "runtime/record/calls.h"
#include "runtime/record/catalogues.h"
#include "runtime/record/frees.h"
#include "runtime/record/lanes.h"
#include "runtime/record/objects.h"
#include "runtime/record/outside.h"
#include "runtime/record/process.h"
#include "runtime/record/tests.h"
#include "runtime/record/transfers.h"
#include "runtime/versions.h"

#include <span>
#include <utility>

namespace tacit::runtime {
namespace {

void mark_array(const void* begin, uint64_t bytes, Region region) {
  // A stack that the program allocated is a heap block, and stays one.
  if (address_of(begin) % abi::granule == 0 &&
      find_block(address_of(begin)).region != Region::heap) {
    mark_block(address_of(begin), bytes, region, 0);
  }
}

TACIT_PROBE void array_begins(void* begin, uint64_t bytes) {
  mark_array(begin, bytes, Region::array);
}

TACIT_PROBE void array_ends(void* begin, uint64_t bytes) {
  mark_array(begin, bytes, Region::unknown);
}

TACIT_PROBE void detach(const abi::Module* module) {
  if (module->observed != nullptr && observation != nullptr) {
    stop_observing(*module->observed);
  }
  forget_image(module->anchor);
  remove_catalogue(module->catalogue);
  for (const abi::Array& array : std::span(module->arrays, module->array_count)) {
    mark_array(array.begin, array.bytes, Region::unknown);
  }
}

constinit abi::Probes probes{
    .begin_run = begin_run,
    .check_run = check_run,
    .enter = enter,
    .probe = probe,
    .resume = resume,
    .array_begins = array_begins,
    .array_ends = array_ends,
    .detach = detach,
    .enter_test = enter_test,
    .leave_test = leave_test,
    .begin_work = announce_work,
    .check_work = check_work,
    .touch = touch,
};

// The dynamic loader runs constructors one at a time, so this needs no lock.
const abi::Probes* attach(const abi::Module& module, bool has_checks) {
  if (module.version != abi::version) {
    has_checks ? refuse_checks() : report_other_version();
    return nullptr;
  }
  if (const Attach other = has_checks ? nullptr : attach_of_executable()) {
    return other(&module);
  }
  static constinit bool tried = false;
  static constinit bool watches_memory = false;
  const int saved = errno;
  if (!std::exchange(tried, true)) {
    probes.call_site_offset = call_site_offset();
    if (join_session()) {
      start_lanes();
      watch_frees();
    }
  }
  static constinit bool tried_observing = false;
  if (module.observed != nullptr && !std::exchange(tried_observing, true)) {
    start_observing();
  }
  if (!watches_memory && (session != nullptr || observation != nullptr || has_checks) &&
      start_shadow()) {
    watches_memory = true;
    start_tracking_heap();
    start_objects();
  }
  if (watches_memory) {
    track_heap_in_new_libraries();
    if (session != nullptr && session->wants_transfers) {
      watch_transfers();
    }
    if (session != nullptr && session->checkout[0] != '\0') {
      watch_outside_text();
    }
    trust_image(module.anchor);
    add_catalogue(module.catalogue);
    for (const abi::Array& array : std::span(module.arrays, module.array_count)) {
      mark_array(array.begin, array.bytes, Region::array);
    }
    if (module.observed != nullptr && observation != nullptr) {
      observe(*module.observed);
    }
    if (has_checks) {
      start_checks();
    }
  } else if (session != nullptr) {
    session->lost_processes = 1;
  }
  errno = saved;
  return watches_memory ? &probes : nullptr;
}

} // namespace
} // namespace tacit::runtime

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] const tacit::abi::Probes*
__tacit_attach(const tacit::abi::Module* module) {
  return tacit::runtime::attach(*module, false);
}

const tacit::abi::Probes* __tacit_enforce(const tacit::abi::Module* module) {
  return tacit::runtime::attach(*module, true);
}

extern "C" [[gnu::visibility("default")]] void __tacit_mutants_begin(tacit::abi::Mutants* mutants) {
  tacit::runtime::begin_mutants(*mutants);
}

extern "C" [[gnu::visibility("default")]] void __tacit_mutants_end(tacit::abi::Mutants* mutants) {
  tacit::runtime::end_mutants(*mutants);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
