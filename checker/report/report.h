// What a check found, and the forms that it is printed in.
#pragma once

#include "analysis/coverage.h"
#include "checker/report/sample_values.h"
#include "spec/match/matching.h"
#include "trace/model/run.h"

#include <algorithm>

namespace tacit::checker {

/// The first sample of a run that breaks one line.
struct Violation {
  size_t line = 0; ///< in the spec's invariants
  uint64_t order = 0;
  uint64_t count = 0; ///< of all the run's samples that break it
  spec::Place place;  ///< where the sample was taken: a function's point, even for a type's line
  std::string file;
  int source_line = 0;
  uint64_t call = 0;
  NamedValues values;
  std::vector<std::string> callers; ///< innermost first
};

enum class Verdict : uint8_t { pass, violation, crash };

struct RunReport {
  trace::Run run;
  std::vector<Violation> violations; ///< in order of time
  std::vector<uint32_t> tested; ///< the lines that it exercised, if the checker was asked for them

  [[nodiscard]] Verdict verdict() const {
    if (run.crashed()) {
      return Verdict::crash;
    }
    return violations.empty() ? Verdict::pass : Verdict::violation;
  }
};

struct LineUse {
  uint64_t runs = 0; ///< that tested it
  uint64_t samples = 0;
  bool is_due = false;     ///< enforced, or observed under --strict
  bool is_reached = false; ///< its point had a sample, whether or not that tested it
  bool is_skipped = false; ///< under --strict, for naming an unsteady variable
  bool broke = false;
  uint64_t too_long = 0; ///< samples that it was not tested on, for a sequence's length
};

/// A due line that some or all of the calls did not test.
struct Untested {
  size_t line = 0;
  std::string cause;
  uint64_t samples = 0; ///< that escaped it; 0 where they were not counted
  bool is_loss = false; ///< tacit could not look, as opposed to the runs not going there
};

/// How a check ends, and why.
struct Outcome {
  enum Status : uint8_t {
    held,
    violated,
    unchecked,
    command_failed
  }; ///< as the exit status has it
  Status status = held;
  std::string reason;
};

struct Report {
  const spec::Spec* spec = nullptr;
  std::vector<RunReport> runs;
  std::vector<LineUse> lines;
  std::vector<spec::StaleLine> stale;
  std::vector<Untested> untested;
  std::vector<trace::Loss>
      losses; ///< of all the runs, each with a function's name for its signature
  spec::Reached reached;
  bool strict = false;
  Outcome outcome; ///< whoever knows the user's terms sets it

  template <typename Test>
  [[nodiscard]] size_t count_lines(Test test) const {
    return static_cast<size_t>(std::count_if(lines.begin(), lines.end(), test));
  }
  [[nodiscard]] size_t due() const {
    return count_lines([](const LineUse& use) { return use.is_due; });
  }
  [[nodiscard]] size_t exercised() const {
    return count_lines([](const LineUse& use) { return use.is_due && use.runs > 0; });
  }
  [[nodiscard]] size_t observed_broken() const {
    return count_lines(
        [](const LineUse& use) { return !use.is_due && !use.is_skipped && use.broke; });
  }
  [[nodiscard]] size_t runs_with(Verdict verdict) const {
    return static_cast<size_t>(std::count_if(
        runs.begin(), runs.end(), [&](const RunReport& run) { return run.verdict() == verdict; }));
  }
};

struct TextStyle {
  bool verbose = false;
  bool colour = false;
};

std::string print_report(const Report& report, TextStyle style);
/// "violated on exit from ring_put: count <= capacity".
std::string print_claim(const Report& report, const Violation& violation, TextStyle style);
/// The same, after "ring.c:14: ".
std::string print_headline(const Report& report, const Violation& violation, TextStyle style);
/// A line with its values and its callers.
std::string print_sample(const Violation& violation, TextStyle style);
/// Its headline and its sample.
std::string print_violation(const Report& report, const Violation& violation, TextStyle style);
/// The first, or with `verbose` all of them, each with its evidence.
std::string print_violations(const Report& report, const RunReport& run, TextStyle style);
/// "not tested on 3 samples: a sequence was too long to record".
std::string describe(const Untested& line);
/// "3 calls of put were not checked: it ran in a signal handler".
std::string describe(const trace::Loss& loss);
/// A line for each stale or untested line of the spec, and for the calls that were lost.
std::string print_gaps(const Report& report, TextStyle style);

std::string print_report_as_json(const Report& report);
std::string print_report_as_sarif(const Report& report);
std::string print_report_as_junit(const Report& report);

} // namespace tacit::checker
