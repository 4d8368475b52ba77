// Sets up this process for `tacit compare`: its log, the plan that tacit gave it, and its
// supervision.
#pragma once

#include "abi/observation_log.h"

#include <span>

namespace tacit::runtime {

/// Null unless `tacit compare` is observing.
inline constinit abi::Log* observation = nullptr;

/// Returns false if the environment names no observation.
bool join_observation();
/// In a forked child, which gets a log of its own.
void start_new_log();

bool is_planned(abi::Instruction::Kind kind, abi::Name name);
/// Writes the catalogue to the folder of the logs, unless another process has done so.
void publish(const abi::Catalogue& catalogue);
/// Has tacit log the files that the process has changed, if there are any.
void settle_files();

struct EventWords {
  abi::Name name = 0;
  uint32_t number = 0;
  uint64_t first = 0;
  uint64_t second = 0;
  uint64_t third = 0;
  uint8_t flags = 0;
};

void log_event(abi::EventKind kind, uint32_t thread, const EventWords& words,
               std::span<const std::byte> payload = {});

inline void log_unseen(abi::Unseen what, abi::Name name) {
  log_event(abi::EventKind::unseen, 0, {name, static_cast<uint32_t>(what)});
}

} // namespace tacit::runtime
