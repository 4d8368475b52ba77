// Compares two runs of one test.
#pragma once

#include "compare/engine/facts.h"
#include "compare/engine/noise.h"

namespace tacit::compare {

/// Two calls of a function that got the same inputs, and went on differently.
struct Difference {
  uint32_t function = 0;
  Aspect aspect = Aspect::result;
  uint64_t when = 0;               ///< by which time the new run had shown it
  std::array<uint64_t, 2> begun{}; ///< the two calls' entries, by Side

  [[nodiscard]] bool is_outward() const { return aspect >= Aspect::public_result; }
};

struct Version {
  const Survey& survey;
  const SurveyedRun& run;
};

/// The earliest of each function and aspect, in order of time.
std::vector<Difference> differences_between(const Version& before, const Version& after,
                                            const Correspondence& correspondence,
                                            const Noise& noise);

} // namespace tacit::compare
