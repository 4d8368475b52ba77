// What one run of the user's command shows: the mutants, and the tests that each would affect.
#pragma once

#include "base/confined.h"

#include <set>

namespace tacit::mutate {

struct Position {
  uint64_t line = 0;
  uint64_t column = 0; ///< in bytes, from 1
};

/// One edit of the source.
struct Mutant {
  uint64_t id = 0;
  std::string file;
  std::string function; ///< or macro
  std::string kind;
  std::string change;
  std::string original; ///< empty in results of format 1, as is the replacement
  std::string replacement;
  Position start;
  std::vector<uint32_t> tests; ///< in which it would do something else than the original

  /// Just past the original.
  [[nodiscard]] Position end() const;
};

/// A process of the instrumented program, as it can be started again.
struct Test {
  base::Launch launch;
  std::string input;
  std::string shells_folder; ///< as $PWD has it
  size_t infected = 0;       ///< mutants
};

struct Census {
  std::vector<Mutant> mutants; ///< by id, which is a random order
  std::vector<Test> tests;
  std::set<std::string> programs;   ///< the executables and libraries of the tests
  uint64_t code = 0;                ///< changes with the code
  std::chrono::milliseconds time{}; ///< that the command took
};

/// Of the log that the runtime has written: see abi/mutants.h.
Census read_census(const std::filesystem::path& log);

} // namespace tacit::mutate
