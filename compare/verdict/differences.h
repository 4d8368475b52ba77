// Finds where two runs of the tests differ: in their calls at the library's interface, and in what
// their processes output.
#pragma once

#include "compare/engine/examples.h"
#include "compare/verdict/edits.h"
#include "compare/verdict/test_pairs.h"

namespace tacit::compare {

enum class Observed : uint8_t {
  value,         ///< `detail` is a facet's key
  callbacks,     ///< which callbacks a call made
  folded,        ///< `detail` is a function, whose later calls were summed into one digest
  call_sequence, ///< which calls the test went on to make
  output,
  ending,
  leak,
  work,
  depth,
  absence, ///< the test did not run
};

/// Identifies one observation within a test.
struct ObservationKey {
  Observed what;
  CallIndex call = no_call;
  uint64_t detail = 0;

  [[nodiscard]] uint64_t id() const;
};

struct Discrepancy {
  TestPair tests;
  ObservationKey subject;   ///< in the old test
  CallIndex call = no_call; ///< in the new one
  bool has_other_inputs = false;
  /// The test was edited, or has threads, so the calls may only look alike.
  bool is_doubtful = false;
  std::optional<Change> change; ///< empty if the values must first be logged by another run
  abi::Name entity = 0;         ///< the function that has the cost or the leak
  /// For a value: its facet's key in the new version, where the root may have another number.
  uint64_t new_key = 0;

  /// An id that is stable across comparisons with the same run of the old version.
  [[nodiscard]] std::pair<const Test*, uint64_t> id() const { return {tests.before, subject.id()}; }
};

struct Discrepancies {
  TestPairs tests;
  std::vector<Discrepancy> all;
  size_t unmatched_calls = 0; ///< calls of the old tests with no counterpart in the new ones
  size_t partial_calls = 0;   ///< calls whose objects were too large to compare whole
  size_t tests_with_other_failed_allocations = 0; ///< the test's allocator failed another call
  /// Functions that are known to be pure in only one version, so that only the other's outputs were
  /// walked.
  std::set<abi::Name> half_walked_functions;
};

Discrepancies find_discrepancies(const Observation& before, const Observation& after,
                                 const Edits& edits);

/// Every observation of a test that is compared for equality, and its digest.
void for_each_observation(const Test& test,
                          const std::function<void(const ObservationKey&, uint64_t)>& visit);

bool is_much_more_work(uint64_t was, uint64_t now);
bool is_much_deeper(uint64_t was, uint64_t now);

} // namespace tacit::compare
