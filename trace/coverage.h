// Which functions and exits some runs reached, of those that were instrumented.
#pragma once

#include "trace/run.h"

#include <map>
#include <mutex>
#include <set>

namespace tacit {

/// A total is 0 where the traces do not say what was instrumented.
struct Reached {
  uint64_t functions = 0;
  uint64_t all_functions = 0;
  uint64_t exits = 0;
  uint64_t all_exits = 0;

  /// "5 of 6 functions, 9 of 11 exits".
  [[nodiscard]] std::string describe() const;
};

struct Coverage {
  struct Function {
    bool is_listed = false; ///< in a catalogue
    uint64_t exits = 0;
    uint64_t runs = 0;
    std::set<uint64_t> taken;
    std::vector<std::string> exit_texts; ///< known once it has returned
  };

  /// By file and signature.
  std::map<std::pair<std::string, std::string>, Function> functions;
  std::set<std::string> type_files;
  /// How many runs each executable made.
  std::map<std::string, uint64_t> programs;

  void merge(const Coverage& more);
  [[nodiscard]] Reached reached() const;

  /// What to write tests for, the greatest gaps first.
  [[nodiscard]] std::vector<std::string> gaps() const;
};

/// Gathers the coverage of one run. Several threads may add to it at once.
class RunCoverage {
public:
  void add(const Point& point, const Block& block);
  Coverage finish(const Run& run);

private:
  std::mutex mutex_;
  Coverage coverage_;
};

} // namespace tacit
