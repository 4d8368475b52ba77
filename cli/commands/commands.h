// One function for each command. It returns the exit status, or throws an Error for status 2.
#pragma once

#include "cli/commands/console.h"
#include "cli/commands/inputs.h"

#include <optional>
#include <string>
#include <vector>

namespace tacit::cli {

inline constexpr int status_different = 1;
inline constexpr int status_error = 2;

struct RunOptions {
  std::string folder;
  bool fresh = false;
  uint64_t max_size = uint64_t{4} << 30U;
  uint32_t sampling = 1;
};
int run_command(const RunOptions& options, const Words& command);

struct InferOptions {
  Words traces;
  std::string output = "invariants.tacit";
  uint32_t sampling = 1;
  double false_alarms = 0.02;
  bool all = false;
  bool diff = false;
  bool allow_crashes = false;
  Words selected_points;
  Words omitted_points;
  Words selected_variables;
  Words omitted_variables;
  Words premises;
};
/// These learn from `command` as it runs, if there is one, and from the traces otherwise.
int infer_command(const InferOptions& options, const Words& command);
int summarize_command(const InferOptions& options, const Words& command);

struct ShowOptions {
  std::string spec;
  std::string function;
  std::string format = "text";
  size_t top = 0;
  bool shows_ids = false;
  bool shows_all = false;
  Words statuses;
  Words kinds;
};
int show_command(const ShowOptions& options);

struct CheckOptions {
  std::string spec;
  Words traces;
  std::string format = "text";
  bool strict = false;
  bool accepted = false;
  bool verbose = false;
  bool tolerate_expected = false;
  bool allow_incomplete = false;
  bool allow_crashes = false;
  double min_exercised = 0;
};
int check_command(const CheckOptions& options, const Words& command);

struct DiffOptions {
  std::string before;
  std::string after;
  std::string spec;
  std::string format = "text";
};
int diff_command(const DiffOptions& options);

struct FuzzOptions {
  Words inputs;
  Words dictionaries;
  double seconds = 60;
  std::string keep;
  std::string output;
  std::string against;
  std::string spec;         ///< the spec to find violations of
  bool makes_calls = false; ///< --api
  bool has_only_laws = false;
  std::string format = "text";
  double false_alarms = 0.02;
  uint32_t seed = 1;
  double timeout = 1;
  uint64_t memory = uint64_t{2} << 30U;
  bool stops_at_first = false;
  bool is_blind = false;
  bool is_unconfined = false;
};
int fuzz_command(const FuzzOptions& options, const Words& command);

struct MutateOptions {
  std::string spec;
  double seconds = 300;
  std::string since;
  std::string shard;
  Words merged;
  std::string format = "text";
  size_t most = SIZE_MAX;
  double min_caught = 0;
  bool is_unconfined = false;
  bool fresh = false;
  bool verbose = false;
};
int mutate_command(const MutateOptions& options, const Words& command);

struct CompareOptions {
  std::string revision;
  std::string format = "text";
  Words accepted;
  std::string cache;
  bool exact = false;
  bool inner = false;
  bool fresh = false;
  bool verbose = false;
  std::string fuzzed; ///< a program that the command builds, and its arguments
  FuzzOptions fuzzing;
};
int compare_command(const CompareOptions& options, const Words& command);

struct WhyOptions {
  std::string spec;
  std::string function;
  std::string expression;
  Words traces;
};
int why_command(const WhyOptions& options);

struct ExportOptions {
  Words traces;
  std::string format;
  std::string output = "dtrace";
};
int export_command(const ExportOptions& options);

struct PointsOptions {
  std::string build = ".";
  Words files;
  std::string function;
};
int points_command(const PointsOptions& options);

struct ReviewOptions {
  std::string spec;
  Words traces;
  std::string html;
  std::string violations;
  std::string old_spec;
  uint16_t port = 0;
  Words accepted;
  Words rejected;
  Words reset;
  std::string function; ///< with `search`, it selects the lines that the id `all` stands for
  std::string search;
  Words reports;
  Words edit; ///< an id and an expression
  std::optional<std::string> note;
};
int review_command(const ReviewOptions& options);

struct RunsOptions {
  std::string spec;
  Words traces;
  bool reduce = false;
  std::string format = "text";
  size_t top = 10;
};
int runs_command(const RunsOptions& options);

struct ExplainOptions {
  Words passing;
  Words failing;
  Words unlabelled;
  std::string format = "text";
  size_t top = 10;
};
int explain_command(const ExplainOptions& options);

struct AnnotateOptions {
  std::string spec;
  std::string style = "assert";
  bool accepted = false;
  bool all = false;
  bool write = false;
  std::string build = ".";
  Words files;
};
int annotate_command(const AnnotateOptions& options, const Words& flags);

} // namespace tacit::cli
