// Tells valid use of a library from misuse, by running a sequence on a reference version.
//
// A sequence is valid if that version runs it to the end, gives the same results whatever is in
// unset and freed memory and wherever its objects are, and can then be made to free all that it
// still owns. The last rule needs no model of ownership: an object that was given away twice, or
// freed while another held it, leaves no way to free everything exactly once.
#pragma once

#include "api/driver/runner.h"

namespace tacit::api {

/// Removes the calls that the interpreter skipped. Returns the new index of each call.
std::vector<CallIndex> drop_unmade_calls(Sequence& sequence, const Outcome& outcome);

/// Appends the calls that free its objects. Returns false if no such calls were found.
bool add_cleanup(Sequence& sequence, Runner& reference, const Library& library);

/// Whether it is deterministic: in a new process and under each fill pattern, it makes all its
/// calls and gets the same results.
bool is_steady(const Sequence& sequence, Runner& reference, const Trial& trial = {});

/// The sequence with its cleanup, if it is valid and takes no longer than that.
std::optional<Sequence> make_valid(Sequence sequence, Runner& reference, const Library& library,
                                   uint64_t microseconds);

} // namespace tacit::api
