// Turns the calls that tests made into sequences.
#pragma once

#include "api/model/sequence.h"

namespace tacit::api {

/// Tells text that came from outside the project, and so must not reach a test or a report.
using IsSecret = std::function<bool(std::string_view)>;

/// All the calls of one process, with each object traced to the call that gave it.
Sequence sequence_of(const CallLog& log, const Interface& interface, const IsSecret& is_secret);

/// The first calls on each set of objects, with none left out between them.
std::vector<Sequence> beginnings_of(std::span<const Sequence> processes);

/// Short sequences, each of calls that share objects. No two are the same.
std::vector<Sequence> cut_into_seeds(std::span<const Sequence> processes);

} // namespace tacit::api
