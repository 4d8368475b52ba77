// Runs a program on one input after another, in one process for as long as that works.
//
// State that outlasts an input, such as a flag in a library, can blind both versions alike, and
// then no difference shows it. So the last input of each process is run again in a new one. The
// first process takes two inputs, and each that agrees lets the next take twice as many.
#pragma once

#include "fuzz/engine/connection.h"
#include "fuzz/engine/job.h"

#include <functional>
#include <span>

namespace tacit::fuzz {

class Executor {
public:
  /// Two executors may share a folder, and run in turns.
  Executor(Program program, WorkingFolder& folder, Channels channels);

  /// Throws an Error unless the program was built with --tacit-fuzz.
  void require_counters() const;
  /// Both are empty unless it was.
  [[nodiscard]] std::span<const uint64_t> block_hashes() const {
    return connection_.block_hashes();
  }
  [[nodiscard]] std::vector<std::string> words() const { return connection_.words(); }
  [[nodiscard]] bool is_target() const { return exchange_.is_target; }

  /// In haste, an input counts as a hang once it has taken far longer than the usual one.
  Outcome run(std::string_view input, bool in_haste = false);
  /// Of the last input. None if it did not end well.
  [[nodiscard]] std::span<const abi::Exchange::Hit> hits() const { return connection_.hits(); }

  /// What the last input does in a new process, or nothing if that varies. If it is not what it did
  /// `before`, processes get fewer inputs from now on.
  std::optional<Outcome> run_afresh(std::string_view input, const Outcome& before);

  /// As LLVMFuzzerMutate.
  using Mutate = std::function<size_t(uint8_t* data, size_t size, size_t max_size)>;
  /// With the target's custom mutator if it has one, which may call `plain`.
  size_t mutate(uint8_t* data, size_t size, size_t max_size, uint32_t seed, const Mutate& plain);

private:
  static constexpr size_t most_inputs_in_process = 4096;

  /// Returns whether it serves.
  bool start();
  void stop();
  void ensure_started();
  /// Nothing if the process has ended or hangs.
  std::optional<abi::Answer> ask(abi::Request request, std::chrono::milliseconds limit);
  Outcome execute(std::string_view input, abi::Request request, std::chrono::milliseconds limit);
  Outcome audit(std::string_view input, Outcome outcome);
  /// After the input at that position in its process went wrong.
  void shorten_processes(size_t position);
  [[nodiscard]] std::vector<uint32_t> blocks_reached() const;
  [[nodiscard]] std::chrono::milliseconds hasty_limit() const;

  WorkingFolder& folder_;
  Channels channels_;
  base::Launch launch_;
  base::Descriptor input_ = base::make_buffer();
  base::Descriptor output_ = base::make_buffer();
  Connection connection_;
  abi::Exchange& exchange_ = connection_.exchange();
  std::optional<base::Sandbox> sandbox_;
  std::optional<base::Confined> process_;
  bool serves_ = false;

  size_t served_ = 0;   ///< the inputs of this process
  size_t position_ = 0; ///< of the last input, among those of its process
  size_t lifetime_ = 2; ///< the inputs that this process gets
  size_t longest_lifetime_ = most_inputs_in_process;
  bool has_missed_blocks_ = false; ///< at the last audit

  std::chrono::steady_clock::duration spent_{}; ///< on the inputs that ended
  int64_t ended_ = 0;
};

} // namespace tacit::fuzz
