// Which of a spec's lines matter most.
#pragma once

#include "spec/file/spec.h"

namespace tacit::spec {

struct RankedLine {
  size_t line = 0; ///< among the invariants
  size_t caught = 0;
  size_t missed = 0;              ///< of those, by the tests
  const Fault* example = nullptr; ///< if possible, one that no better line catches

  /// "catches 12 mutants, 5 of which the tests miss; for one, in put: >= became >". Or empty.
  [[nodiscard]] std::string describe() const;
};

/// All the lines. First comes a small set that together catches every known fault, beginning with
/// those that the tests miss. Then come types, and details come last. Within each
/// of those, lines go by their likely worth, a few of each function at first.
std::vector<RankedLine> rank_lines(const Spec& spec);

/// Leaves out of the faults the lines that the spec no longer has, and the faults left with none.
void drop_stale_faults(Spec& spec);

} // namespace tacit::spec
