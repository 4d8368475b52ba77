// Where two runs of the tests differ, at the interface and at the border of the process.
#pragma once

#include "compare/engine/examples.h"
#include "compare/verdict/edits.h"
#include "compare/verdict/test_pairs.h"

namespace tacit::compare {

enum class Observed : uint8_t {
  value,     ///< `detail` is a facet's key
  callbacks, ///< which of them a call made
  folded,    ///< `detail` is the function, whose later calls were summed
  course,    ///< which calls the test went on to make
  output,
  ending,
  leak,
  work,
  depth,
  absence, ///< the test did not run
};

/// One observation of a test.
struct Subject {
  Observed what;
  CallIndex call = no_call;
  uint64_t detail = 0;

  [[nodiscard]] uint64_t id() const;
};

struct Discrepancy {
  TestPair tests;
  Subject subject;          ///< in the old test
  CallIndex call = no_call; ///< in the new one
  bool has_other_inputs = false;
  /// The test was edited, or has threads, so the calls may only look alike.
  bool is_doubtful = false;
  std::optional<Change> change; ///< unless the values have to be logged for it
  abi::Name entity = 0;         ///< where the cost or the leak is
  uint64_t new_key = 0;         ///< of a value: its facet's, whose root may have another number

  /// The same in each comparison with that run of the old version.
  [[nodiscard]] std::pair<const Test*, uint64_t> id() const { return {tests.before, subject.id()}; }
};

struct Discrepancies {
  TestPairs tests;
  std::vector<Discrepancy> all;
  size_t unmatched_calls = 0; ///< of the old tests, which the new ones do not make alike
  size_t partial_calls = 0;   ///< whose objects were too large to be compared whole
  size_t refused_tests = 0;   ///< whose allocator failed a call at another point
  /// Only one version's is known to write nothing, so only the other's outputs were walked.
  std::set<abi::Name> half_walked_functions;
};

Discrepancies find_discrepancies(const Observation& before, const Observation& after,
                                 const Edits& edits);

/// Every observation of a test that is compared for equality, and its digest.
void for_each_observation(const Test& test,
                          const std::function<void(const Subject&, uint64_t)>& visit);

bool is_much_more_work(uint64_t was, uint64_t now);
bool is_much_deeper(uint64_t was, uint64_t now);

} // namespace tacit::compare
