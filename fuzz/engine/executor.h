// Runs a program on one input after another, in one process for as long as that works.
#pragma once

#include "abi/fuzzing.h"
#include "fuzz/engine/job.h"

#include <span>

namespace tacit::fuzz {

class Executor {
public:
  /// It makes a folder of that name for the program to run in.
  Executor(Program program, const std::filesystem::path& folder, const std::string& input_name);
  ~Executor();
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;

  /// Both are empty unless the program was built with --tacit-fuzz.
  [[nodiscard]] std::span<const uint64_t> block_hashes() const;
  [[nodiscard]] std::vector<std::string> words() const;

  /// In haste, an input counts as a hang once it has taken far longer than the usual one.
  base::Behaviour run(std::string_view input, bool in_haste = false);
  /// Of the last input. None if it did not end well.
  [[nodiscard]] std::span<const abi::Exchange::Hit> hits() const;

  /// What it does in a new process, or nothing if that varies. If it often does otherwise than it
  /// did `before`, processes get ever fewer inputs.
  std::optional<base::Behaviour> run_afresh(std::string_view input, const base::Behaviour& before);

private:
  /// Returns whether it serves.
  bool start();
  /// Nothing if the process has ended or hangs.
  std::optional<abi::Served> await_answer(base::Behaviour& behaviour,
                                          std::chrono::milliseconds limit) const;
  [[nodiscard]] std::chrono::milliseconds hasty_limit() const;

  base::Launch launch_;
  base::Descriptor input_ = base::make_buffer();
  base::Descriptor output_ = base::make_buffer();
  base::Descriptor memory_ = base::make_buffer();
  base::Descriptor socket_;
  abi::Exchange* exchange_ = nullptr;
  std::optional<base::Confined> process_;
  bool serves_ = false;
  size_t inputs_left_ = 0; ///< for this process
  size_t inputs_in_process_ = 4096;
  std::chrono::steady_clock::duration spent_{}; ///< on the inputs that ended
  int64_t ended_ = 0;
};

} // namespace tacit::fuzz
