// Which mutants `tacit mutate` tries: those of a change, less those that comments exempt.
#pragma once

#include "compare/repository.h"
#include "mutate/results.h"

namespace tacit::cli {

/// What --since names.
struct ChangeSince {
  compare::Repository repository;
  std::string base;
};

/// Nothing if `revision` is empty.
std::optional<ChangeSince> find_change(const std::string& revision);

/// Also counts the mutants in `results`, and prints notes on the sources that it cannot account
/// for.
std::vector<const mutate::Mutant*> choose_mutants(const mutate::MutantCoverage& coverage,
                                                  const std::optional<ChangeSince>& change,
                                                  mutate::Results& results);

} // namespace tacit::cli
