// Runs sequences in one version's driver. The process and its sandbox are reused for as long as
// possible.
#pragma once

#include "api/driver/encoding.h"
#include "api/model/outcome.h"
#include "fuzz/engine/connection.h"

namespace tacit::api {

/// Fill patterns for unset and freed memory. A result that changes with the pattern depends on such
/// memory.
inline constexpr std::array<uint8_t, 3> paints{0xA5, 0x00, 0x3B};

struct Trial {
  uint8_t paint = paints[0];
  uint8_t rounds = 1;                   ///< see abi::SequenceRun
  std::chrono::milliseconds limit{250}; ///< of CPU time
  bool watches_writes = false;          ///< see abi::CallReport
  bool needs_new_process = false;
};

/// A generous time limit for a sequence that is much like the one with this outcome.
inline std::chrono::milliseconds time_for(const Outcome& outcome) {
  constexpr uint64_t factor = 8;
  constexpr std::chrono::milliseconds least(10); // a new process is slow at first
  return least + std::chrono::ceil<std::chrono::milliseconds>(
                     std::chrono::microseconds(factor * outcome.microseconds));
}

class Runner {
public:
  Runner(base::Launch driver, const Library& library);

  Outcome run(const Sequence& sequence, const Trial& trial = {});
  /// The blocks that the last sequence ran.
  [[nodiscard]] std::span<const abi::Exchange::Hit> hits() const { return connection_.hits(); }

  [[nodiscard]] std::span<const uint64_t> block_hashes() const {
    return connection_.block_hashes();
  }
  /// The constants that the code compares with.
  [[nodiscard]] std::vector<std::string> words() const { return connection_.words(); }
  [[nodiscard]] std::vector<int64_t> numbers() const { return connection_.numbers(); }
  /// From now on, undefined behaviour fails a sequence, except in the `tolerated` places.
  void forbid_undefined(const std::set<uint64_t>& tolerated);
  /// Has each call report which of these blocks it ran. They must be sorted by block.
  void watch(std::span<const abi::Watch> watches);

private:
  void start();
  /// Has the driver run the sequence. Returns false if the driver has died.
  bool ask();
  [[nodiscard]] Outcome read_outcome() const;

  base::Launch launch_;
  const Library& library_;
  fuzz::Connection connection_{sizeof(abi::InterpreterMemory)};
  abi::SequenceRun& session_ =
      reinterpret_cast<abi::InterpreterMemory&>(connection_.exchange()).session;
  std::optional<base::Sandbox> sandbox_;
  std::optional<base::Confined> process_;
  uint64_t served_ = 0;
  std::vector<bool> is_forbidden_; ///< for each block
};

} // namespace tacit::api
