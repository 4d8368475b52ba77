// Ranks a spec's lines by how much they matter.
#pragma once

#include "spec/file/spec.h"

namespace tacit::spec {

struct RankedLine {
  size_t line = 0; ///< its index among the invariants
  size_t caught = 0;
  size_t missed = 0;              ///< how many of those mutants the tests miss
  const Fault* example = nullptr; ///< if possible, a mutant that no higher-ranked line catches

  /// For example "catches 12 mutants, 5 of which the tests miss; for one, in put: >= became >".
  /// Empty if it catches none.
  [[nodiscard]] std::string describe() const;
};

/// Ranks all the lines. First comes a small set that together catches every known fault, beginning
/// with the faults that the tests miss. Types come next and details last. Within each tier, lines
/// go by their likely worth, starting with a few from each function.
std::vector<RankedLine> rank_lines(const Spec& spec);

/// Removes references to deleted lines from the faults, and then the faults that have no line left.
void drop_stale_faults(Spec& spec);

} // namespace tacit::spec
