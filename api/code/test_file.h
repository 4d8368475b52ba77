// Writes a sequence as a standalone test, which does not depend on tacit.
#pragma once

#include "api/code/expressions.h"
#include "api/code/names.h"
#include "api/model/outcome.h"
#include "api/model/usage.h"

namespace tacit::api {

/// What a test asserts, besides that its calls finish.
struct Expectation {
  CallIndex call = no_call; ///< the call whose results are asserted
  /// An earlier call. The test asserts that `call` does not return the same object.
  CallIndex distinct_from = no_call;
  bool frees_all = false;
  unsigned seconds = 0; ///< if not 0, the time that it may take
};

/// Statements that follow the calls of a test.
struct Ending {
  std::vector<CallIndex> objects;   ///< the calls whose products they use
  std::vector<uint32_t> operations; ///< the operations that they call
  /// Writes them, given the variable for each call's product.
  std::function<std::string(std::span<const Operand>, Names&)> write;
};

struct TestPlan {
  const Sequence& sequence;
  const Outcome& outcome; ///< on the version that is to pass the test
  Expectation expectation;
  std::vector<std::string> comments;
  /// Whether to include what the tests do before the library's headers.
  bool repeats_includes = true;
  Ending ending;
};

std::string test_source(const TestPlan& plan, const Interface& interface, const Usage& usage);

} // namespace tacit::api
