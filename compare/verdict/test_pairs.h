// Pairs each test of one run with its counterpart in another.
#pragma once

#include "compare/observe/observation.h"

namespace tacit::compare {

struct TestPair {
  const Test* before;
  const Test* after;
};

struct TestPairs {
  std::vector<TestPair> pairs; ///< in the order of the old ones
  std::vector<const Test*> removed;
  std::vector<const Test*> added;
};

TestPairs pair_tests(std::span<const Test> before, std::span<const Test> after);

} // namespace tacit::compare
