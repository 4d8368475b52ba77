// Seeks a function that is to blame for a counterexample, so that a law can leave out its states.
#pragma once

#include "api/laws/tester.h"

namespace tacit::api {

struct Culprit {
  uint32_t operation = 0;
  /// The counterexample with other functions in its place, where those break the law too.
  std::vector<Case> accomplices;
};

/// Nothing if the law breaks on an odd value or on an ordinary state. The counterexample should
/// have no needless call.
std::optional<Culprit> find_culprit(const LawTester& tester, const Case& counterexample,
                                    LawContext& context);

} // namespace tacit::api
