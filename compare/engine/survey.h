// A first reading of one version's traces: its runs, its functions, and sums that tell which runs
// need a closer look.
#pragma once

#include "base/spool.h"
#include "trace/sources.h"

#include <map>
#include <set>

namespace tacit::compare {

/// A hash of bytes that does not depend on the pieces that they came in.
struct StreamHash {
  uint64_t hash = 0;
  uint64_t size = 0;

  void add(const trace::Transfer& transfer);
  /// Of the bytes that were added after `earlier`. 0 if there are none.
  [[nodiscard]] uint64_t since(const StreamHash& earlier) const;
};

/// For each row. Of an address, only whether it is null counts.
std::vector<uint64_t> hash_values(const trace::Variable& variable, const trace::Column& column);

struct SurveyedRun {
  trace::Run run;
  size_t source = 0;
  uint64_t samples = 0;
  uint64_t call_counts_hash = 0; ///< a hash of how often each function was called
  bool has_threads = false;
  StreamHash output;
  StreamHash input; ///< what it read from standard input
  std::string first_input;
  bool read_all_input = false;
  std::pair<size_t, size_t> sums; ///< where they are spooled

  /// Its test, or its command and the beginning of its input.
  [[nodiscard]] std::string title() const;
};

/// The functions of one signature.
struct SurveyedFunction {
  std::map<uint64_t, trace::PointPtr> points; ///< by identity; none if it did not run
  std::set<uint64_t> codes;                   ///< see trace::Listed
  std::string file;
  int line = 0;
};

class Survey {
public:
  explicit Survey(const trace::Sources& sources);

  [[nodiscard]] const trace::Sources& sources() const { return sources_; }
  /// Without the processes that called nothing.
  [[nodiscard]] const std::vector<SurveyedRun>& runs() const { return runs_; }
  [[nodiscard]] const std::map<std::string, SurveyedFunction>& functions() const {
    return functions_;
  }
  [[nodiscard]] std::vector<trace::PointSums> sums_of(const SurveyedRun& run) const;

private:
  class Reader;

  const trace::Sources& sources_;
  std::vector<SurveyedRun> runs_;
  std::map<std::string, SurveyedFunction> functions_;
  std::vector<trace::PointPtr> points_;
  std::map<uint64_t, size_t> numbers_; ///< of those, by identity
  base::Spool sums_;
};

/// As `parallel_for`, for work that reads a run. Only a few are read at once, to bound the memory.
void for_each_run(size_t count, const std::function<void(size_t)>& work);

} // namespace tacit::compare
