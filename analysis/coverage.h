// Which functions and exits some runs reached, of those that were instrumented.
#pragma once

#include "spec/file/spec.h"
#include "trace/model/run.h"

#include <map>
#include <mutex>
#include <set>

namespace tacit::analysis {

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
  /// These two are empty unless a catalogue lists them. Summaries do not keep them.
  std::set<std::string> types;
  std::set<std::string> globals;
  /// How many runs each executable made.
  std::map<std::string, uint64_t> programs;

  void merge(const Coverage& more);
  [[nodiscard]] spec::Reached reached() const;

  /// What to write tests for, the greatest gaps first.
  [[nodiscard]] std::vector<std::string> gaps() const;
};

/// Gathers the coverage of one run. Several threads may add to it at once.
class RunCoverage {
public:
  void add(const trace::Point& point, const trace::Block& block);
  Coverage finish(const trace::Run& run);

private:
  std::mutex mutex_;
  Coverage coverage_;
};

} // namespace tacit::analysis
