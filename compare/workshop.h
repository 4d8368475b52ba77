// Builds and records each version in a scratch checkout, and keeps the recordings of bases.
//
// Both versions are built at one path, one after the other, so no value can differ by it.
#pragma once

#include "base/files.h"
#include "compare/repository.h"
#include "trace/record/collector.h"

namespace tacit::compare {

/// Thrown once the checkout has been removed.
struct Interrupted {
  int signal;
};

struct Job {
  std::vector<std::string> command;
  std::filesystem::path cache;
  std::filesystem::path programs; ///< the folder of tacit-cc
  std::filesystem::path shared_runtime;
  std::string compiler; ///< changes whenever Clang or tacit does
  bool shows_output = false;
  bool reuses_base = true;
  /// If not empty, both are built for fuzzing, and this program is kept, with all shared libraries.
  std::filesystem::path fuzzed;
  std::function<void(const std::string&)> tell;
};

struct Recording {
  std::filesystem::path traces;
  std::filesystem::path log;
  base::ExitStatus status;
  std::filesystem::path binaries; ///< see Job::fuzzed
};

class Workshop {
public:
  /// Waits for any other comparison of this repository.
  Workshop(const Repository& repository, Job job);
  /// Removes the working tree's traces.
  ~Workshop();
  Workshop(const Workshop&) = delete;
  Workshop& operator=(const Workshop&) = delete;

  /// Twice, to show what varies. These throw an Error that says what to do if nothing was recorded.
  std::array<Recording, 2> record_base(const std::string& name, const std::string& commit);
  Recording record_working_tree();

  /// From the repository's root, for a file that was in the checkout.
  [[nodiscard]] std::string relative(const std::string& file) const;
  [[nodiscard]] const std::vector<std::string>& empty_submodules() const {
    return empty_submodules_;
  }

private:
  [[nodiscard]] std::string key_of(const std::string& commit) const;
  void forget_old_bases() const;
  void check_out(const std::string& commit);
  void keep_binaries(const std::filesystem::path& to) const;
  [[nodiscard]] std::filesystem::path working_folder() const;
  trace::Collected run(const std::filesystem::path& traces, const std::filesystem::path& log) const;
  void require_runs(const trace::Collected& collected, const std::filesystem::path& log,
                    const std::string& version, std::string_view advice) const;

  const Repository& repository_;
  Job job_;
  std::filesystem::path home_;
  std::filesystem::path tree_;
  std::string base_;
  base::Descriptor lock_;
  std::vector<std::string> empty_submodules_;
};

} // namespace tacit::compare
