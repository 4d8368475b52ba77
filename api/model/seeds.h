// Turns the calls that tests made into sequences.
#pragma once

#include "api/model/sequence.h"

namespace tacit::api {

/// Whether a text came from outside the project, and so must not appear in a test or a report.
using IsSecret = std::function<bool(std::string_view)>;

/// All the calls of one process, with each object traced back to the call that produced it.
Sequence sequence_of(const CallLog& log, const Interface& interface, const IsSecret& is_secret);

/// For each group of related objects, the first calls on them, with none skipped.
std::vector<Sequence> prefixes_of(std::span<const Sequence> processes);

/// Cuts the processes into short, distinct sequences, each of calls that share objects.
std::vector<Sequence> cut_into_seeds(std::span<const Sequence> processes);

} // namespace tacit::api
