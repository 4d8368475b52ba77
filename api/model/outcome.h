// The result of running a sequence on one version.
#pragma once

#include "abi/interpreter.h"

#include <optional>
#include <string>
#include <vector>

namespace tacit::api {

using Status = abi::CallReport::Status;

struct CallOutcome : abi::CallReport {
  std::string notes;

  [[nodiscard]] bool was_made() const { return status <= Status::threw; }
  /// Of that argument to the first, before the call. 0 unless the call may link it.
  [[nodiscard]] unsigned relation_of(size_t argument) const {
    return relations >> abi::relation_bits * argument & ((1U << abi::relation_bits) - 1);
  }
};

struct Note {
  abi::Note kind;
  std::string_view bytes;

  [[nodiscard]] int64_t number() const;
  bool operator==(const Note&) const = default;
};

std::vector<Note> notes_of(const CallOutcome& call);

struct Outcome {
  std::vector<CallOutcome> calls; ///< those that finished before the sequence ended
  /// Such as "was killed by SIGSEGV". Empty if it ran to its end and left the heap intact.
  std::string failure;
  bool is_too_costly = false; ///< the failure is that it ran out of time or memory
  uint64_t last_watched = 0;  ///< the watched blocks that the failing call ran
  uint32_t live_blocks = 0;
  uint32_t lost_blocks = 0;
  uint64_t microseconds = 0;

  [[nodiscard]] bool ended_well() const { return failure.empty(); }
};

} // namespace tacit::api
