// What one run of the user's command shows: the mutants, and the tests that each would infect. A
// mutant infects a test if it would compute a different value there.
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
  std::vector<uint32_t> tests; ///< the indices of those that it infects

  /// Just past the original.
  [[nodiscard]] Position end() const;
};

/// A process of the instrumented program, with what is needed to start it again.
struct Test {
  base::Launch launch;
  std::string input;
  std::string shell_folder; ///< as $PWD has it
  size_t infected = 0;      ///< how many mutants infect it
};

struct MutantCoverage {
  std::vector<Mutant> mutants; ///< sorted by id, which is a random order
  std::vector<Test> tests;
  std::set<std::string> programs;   ///< the executables and libraries of the tests
  uint64_t code = 0;                ///< a hash that changes with the code
  std::chrono::milliseconds time{}; ///< that the command took
};

/// Reads the log that the runtime has written: see abi/mutants.h.
MutantCoverage read_mutant_coverage(const std::filesystem::path& log);

} // namespace tacit::mutate
