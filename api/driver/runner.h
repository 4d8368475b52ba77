// Runs sequences in one version's driver, which stays in its sandbox for as long as it can.
#pragma once

#include "api/driver/encoding.h"
#include "api/model/outcome.h"
#include "fuzz/engine/connection.h"

namespace tacit::api {

/// Memory that is unset or freed is filled with one of these.
inline constexpr std::array<uint8_t, 3> paints{0xA5, 0x00, 0x3B};

struct Trial {
  uint8_t paint = paints[0];
  uint8_t rounds = 1;                   ///< see abi::SequenceRun
  std::chrono::milliseconds limit{250}; ///< of CPU time
  bool watches_writes = false;          ///< see abi::CallReport
  bool needs_new_process = false;
};

/// Ample for a sequence that is much like the one with this outcome.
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
  /// Of the last sequence.
  [[nodiscard]] std::span<const abi::Exchange::Hit> hits() const { return connection_.hits(); }

  [[nodiscard]] std::span<const uint64_t> block_hashes() const {
    return connection_.block_hashes();
  }
  /// The constants that the code compares with.
  [[nodiscard]] std::vector<std::string> words() const { return connection_.words(); }
  /// From now on, a sequence fails if it does something undefined, other than in those places.
  void forbid_undefined(const std::set<uint64_t>& tolerated);
  /// They must be sorted by block.
  void watch(std::span<const abi::Watch> watches);

private:
  void start();
  /// Returns false if the driver has gone.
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
