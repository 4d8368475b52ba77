// What one version did with a sequence.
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
};

struct Note {
  abi::Note kind;
  std::string_view bytes;

  [[nodiscard]] int64_t number() const;
  bool operator==(const Note&) const = default;
};

std::vector<Note> notes_of(const CallOutcome& call);

struct Outcome {
  std::vector<CallOutcome> calls; ///< that were over before it ended
  /// "was killed by SIGSEGV". Empty if it ran to its end, and the heap is sound.
  std::string failure;
  bool is_too_costly = false; ///< the failure is that it ran out of time or memory
  uint64_t last_watched = 0;  ///< in the call that failed
  uint32_t live_blocks = 0;
  uint32_t lost_blocks = 0;
  uint64_t microseconds = 0;

  [[nodiscard]] bool ended_well() const { return failure.empty(); }
};

} // namespace tacit::api
