// What one run of the user's command shows: the mutants, and the tests that each would affect.
#pragma once

#include "base/confined.h"

namespace tacit::mutate {

struct Mutant {
  uint64_t id = 0;
  std::string file;
  std::string function;
  std::string kind;
  std::string change;
  uint64_t line = 0;
  uint64_t column = 0;
  std::vector<uint32_t> tests; ///< in which it would do something else than the original
};

/// A process of the instrumented program, as it can be started again.
struct Test {
  base::Launch launch;
  std::string input;
  size_t infected = 0; ///< mutants
};

struct Census {
  std::vector<Mutant> mutants; ///< by id, which is a random order
  std::vector<Test> tests;
  uint64_t code = 0; ///< changes with the code
};

/// Of the log that the runtime has written: see abi/mutants.h.
Census read_census(const std::filesystem::path& log);

} // namespace tacit::mutate
