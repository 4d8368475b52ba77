// Runs a program in persistent mode: on many inputs in one process, for as long as that is safe.
//
// State that survives an input, such as a flag in a library, can disable code in both versions
// alike, and then no difference reveals it. So the last input of each process is run again in a new
// one. The first process gets two inputs, and each time that the results agree, the next gets twice
// as many.
#pragma once

#include "fuzz/engine/connection.h"
#include "fuzz/engine/job.h"

#include <functional>
#include <span>

namespace tacit::fuzz {

class Executor {
public:
  /// Two executors may share a folder if they run in turns.
  Executor(Program program, WorkingFolder& folder, Channels channels);

  /// Throws an Error unless the program was built with --tacit-fuzz.
  void require_counters() const;
  /// Both are empty unless the program was built with --tacit-fuzz.
  [[nodiscard]] std::span<const uint64_t> block_hashes() const {
    return connection_.block_hashes();
  }
  [[nodiscard]] std::vector<std::string> words() const { return connection_.words(); }
  [[nodiscard]] bool is_target() const { return exchange_.is_target; }

  /// With a short timeout, an input counts as a hang once it has taken far longer than a typical
  /// one.
  Outcome run(std::string_view input, bool with_short_timeout = false);
  /// The blocks that the last input hit. Empty if it did not end well.
  [[nodiscard]] std::span<const abi::Exchange::Hit> hits() const { return connection_.hits(); }

  /// Runs the last input again in a new process. Returns nothing if its outcome varies. If the
  /// outcome differs from `before`, later processes get fewer inputs.
  std::optional<Outcome> run_in_new_process(std::string_view input, const Outcome& before);

  /// As LLVMFuzzerMutate.
  using Mutate = std::function<size_t(uint8_t* data, size_t size, size_t max_size)>;
  /// Mutates with the target's custom mutator if it has one. That may call `plain`.
  size_t mutate(uint8_t* data, size_t size, size_t max_size, uint32_t seed, const Mutate& plain);

private:
  static constexpr size_t most_inputs_in_process = 4096;

  /// Returns whether the program answers as a server.
  bool start();
  void stop();
  void ensure_started();
  /// Returns nothing if the process has ended or hangs.
  std::optional<abi::Answer> ask(abi::Request request, std::chrono::milliseconds limit);
  Outcome execute(std::string_view input, abi::Request request, std::chrono::milliseconds limit);
  Outcome check_isolation(std::string_view input, Outcome outcome);
  /// Lowers the number of inputs per process, after the input at that position went wrong.
  void shorten_processes(size_t position);
  [[nodiscard]] std::vector<uint32_t> blocks_reached() const;
  [[nodiscard]] std::chrono::milliseconds short_timeout() const;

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

  size_t served_ = 0;   ///< how many inputs this process has run
  size_t position_ = 0; ///< of the last input, among those of its process
  size_t lifetime_ = 2; ///< how many inputs this process may run
  size_t longest_lifetime_ = most_inputs_in_process;
  bool has_missed_blocks_ = false; ///< in the last `check_isolation`

  std::chrono::steady_clock::duration spent_{}; ///< on the inputs that ended
  int64_t ended_ = 0;
};

} // namespace tacit::fuzz
