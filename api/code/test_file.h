// A sequence as a plain test, which needs nothing of tacit's.
#pragma once

#include "api/code/expressions.h"
#include "api/code/names.h"
#include "api/model/outcome.h"
#include "api/model/usage.h"

namespace tacit::api {

/// What a test asserts, beside that its calls come to an end.
struct Expectation {
  CallIndex call = no_call; ///< whose results are asserted
  /// An earlier call whose object that one is asserted not to give again.
  CallIndex distinct_from = no_call;
  bool frees_all = false;
  unsigned seconds = 0; ///< if not 0, the time that it may take
};

/// Statements that follow the calls of a test.
struct Ending {
  std::vector<CallIndex> objects;   ///< the calls whose products they use
  std::vector<uint32_t> operations; ///< that they call
  /// It gets the variable for each call's product.
  std::function<std::string(std::span<const Operand>, Names&)> write;
};

struct TestPlan {
  const Sequence& sequence;
  const Outcome& outcome; ///< of the version that is to pass it
  Expectation expectation;
  std::vector<std::string> comments;
  bool repeats_includes = true; ///< that the tests have before the library's
  Ending ending;
};

std::string test_source(const TestPlan& plan, const Interface& interface, const Usage& usage);

} // namespace tacit::api
