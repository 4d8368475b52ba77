// The state of one fuzzing campaign: the engine's processes, their scratch folder, and what they
// have found so far.
#pragma once

#include "base/deadline.h"
#include "base/scratch_folder.h"
#include "fuzz/engine/job.h"

#include <deque>
#include <functional>
#include <set>

namespace tacit::fuzz {

struct Settings {
  Program program;
  Program old;
  std::vector<std::string> inputs; ///< files or folders
  std::vector<std::string> dictionaries;
  uint32_t seed = 1;
  std::filesystem::path library; ///< tacit's own files
  std::function<void(const std::string&)> progress;
  /// Saves an input as soon as it is known to matter, and returns where it was put.
  std::function<std::string(const std::string& name, std::string_view input)> keep;
};

/// An input on which the program crashes or hangs.
struct Failure {
  std::string ending;
  std::string input;
  std::string file;
};

class Search {
public:
  Search(const Settings& settings, const base::Deadline& deadline);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] const base::Deadline& deadline() const { return deadline_; }
  [[nodiscard]] const Folders& folders() const { return folders_; }
  [[nodiscard]] const std::vector<std::string>& seeds() const { return seeds_; }
  /// The input file's name, with the seeds' extension: "input.md".
  [[nodiscard]] const std::string& input_name() const { return input_name_; }
  /// A name for an input that is kept.
  [[nodiscard]] std::string name_for(std::string_view kind, std::string_view input) const;

  /// Whether the program is a libFuzzer target.
  [[nodiscard]] bool is_target() const { return is_target_; }

  /// Fills in the job's programs, folders, seed and words, and starts a process for it.
  void start_worker(Job job);
  void stop_oldest_worker() { workers_.pop_front(); }
  void stop_workers() { workers_.clear(); }
  /// The sum over all workers.
  [[nodiscard]] WorkerStats worker_stats() const;
  [[nodiscard]] uint64_t count_tried() const { return seeds_.size() + worker_stats().tried; }
  /// The inputs that have appeared in that folder since the last call, smallest first. Throws if a
  /// worker has failed.
  std::vector<std::string> take_new(const std::filesystem::path& folder);
  std::vector<std::string> draw_edits(size_t count);

  /// Runs the program in a new process. Concurrent runs must have different values of `worker`.
  [[nodiscard]] Outcome run(Program program, std::string_view input, size_t worker = 0,
                            const std::vector<std::string>& more_environment = {});

  /// Keeps the smallest input for each way of failing.
  void note_failure(const std::string& input, const base::Behaviour& behaviour);
  [[nodiscard]] const std::vector<Failure>& failures() const { return failures_; }

private:
  struct Worker {
    Worker(const Search& search, Job job);
    void throw_if_failed() const;

    base::Descriptor input = base::make_buffer();
    base::Descriptor output = base::make_buffer();
    std::optional<base::Confined> process;
  };

  /// Where one thread runs programs.
  struct Workspace {
    Workspace(const std::filesystem::path& path, const std::string& input_name,
              const Program& program)
        : folder(path, input_name, program) {}

    WorkingFolder folder;
    std::optional<base::Sandbox> sandbox;
  };

  void read_examples();
  void read_target_flags();

  const Settings& settings_;
  const base::Deadline& deadline_;
  base::ScratchFolder scratch_;
  Folders folders_{scratch_.path()};
  std::string input_name_;
  std::vector<std::string> seeds_;
  bool is_target_ = false;
  uint64_t max_length_ = 0;
  std::vector<std::string> words_;
  std::deque<Workspace> workspaces_;
  uint32_t jobs_ = 0;
  std::set<std::filesystem::path> taken_;
  std::vector<Failure> failures_;
  std::deque<Worker> workers_;
};

/// Delta debugging of an input: removes pieces for as long as the rest is still wanted.
/// `first_wanted` returns the index of a wanted input among several, if there is one.
using FirstWanted = std::function<std::optional<size_t>(const std::vector<std::string>&)>;
std::string shrink(std::string input, const FirstWanted& first_wanted, double seconds);
/// Adapts a predicate that tests one input at a time.
FirstWanted one_by_one(std::function<bool(const std::string&)> is_wanted, double seconds);

} // namespace tacit::fuzz
