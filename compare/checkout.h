// Builds and tests either version in a scratch checkout, and stores the base's baseline.
//
// Both versions are built at the same path, so that no value differs because of it, and each run
// begins with clean files.
#pragma once

#include "base/scratch_folder.h"
#include "compare/repository.h"
#include "compare/verdict/baseline.h"

#include <csignal>

namespace tacit::compare {

/// Thrown when a signal has asked tacit to stop. The checkout is removed on the way out.
struct Interrupted {
  int signal;
};

struct Job {
  std::string revision; ///< as the user named it
  std::string commit;
  std::vector<std::string> command;
  std::filesystem::path cache;
  std::filesystem::path programs; ///< the folder of tacit-cc
  std::filesystem::path shared_runtime;
  std::string compiler; ///< changes whenever Clang or tacit does
  bool shows_output = false;
  std::function<void(const std::string&)> tell;
};

struct RunPlan {
  std::vector<abi::Instruction> instructions;
  Costs usual;
  /// If not empty, the build has probes, and their traces go to a scratch folder of this name.
  std::string traces;
};

class Checkout {
public:
  /// Waits for any other comparison of this repository. While it lives, a signal only asks it to
  /// stop.
  Checkout(const Repository& repository, Job job);
  ~Checkout();
  Checkout(const Checkout&) = delete;
  Checkout& operator=(const Checkout&) = delete;

  /// Throws an Error if the tests could not be watched to their end.
  Observation observe(Side side, const RunPlan& plan);
  /// Throws an Error that says what to do if the run had none of the product's code in it.
  void require_runs(Side side, const Observation& run) const;
  /// Returns a folder with that program, built for fuzzing, and with all shared libraries.
  std::filesystem::path build_for_fuzzing(Side side, const std::filesystem::path& program);
  /// Builds it for fuzzing at a path of its own, where it stays, and has its tests log their calls.
  /// Returns the folder of those logs.
  std::filesystem::path build_for_calls(Side side);

  [[nodiscard]] std::optional<Baseline> load_baseline() const;
  void store_baseline(const Baseline& baseline) const;

  [[nodiscard]] std::string describe(Side side) const;
  [[nodiscard]] std::filesystem::path log_of(Side side) const;
  [[nodiscard]] std::filesystem::path scratch(const std::string& name) const;
  /// From the repository's root, for a file that was in the checkout.
  [[nodiscard]] std::string relative(const std::string& file) const;
  [[nodiscard]] const std::vector<std::string>& empty_submodules() const {
    return empty_submodules_;
  }
  /// Whether the base has other settings than those that both versions are given.
  [[nodiscard]] bool has_other_settings() const;
  static void stop_if_asked();

private:
  static constexpr std::array stop_signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT};

  [[nodiscard]] std::filesystem::path baseline_file() const;
  [[nodiscard]] std::filesystem::path working_folder() const;
  [[nodiscard]] std::filesystem::path tree_for_calls(Side side) const;
  void check_out(Side side);
  base::ExitStatus run(Side side, std::vector<std::string> environment,
                       const std::filesystem::path& traces) const;

  const Repository& repository_;
  Job job_;
  std::filesystem::path home_;
  std::filesystem::path tree_;
  base::Descriptor lock_;
  std::optional<base::ScratchFolder> scratch_; ///< made once the lock is held
  std::array<sighandler_t, stop_signals.size()> former_handlers_{};
  std::vector<std::string> empty_submodules_;
  std::map<Side, std::map<std::string, uint64_t>> file_digests_;
};

} // namespace tacit::compare
