// Tells valid use of a library from misuse, with one version as the judge.
//
// A sequence is valid if that version runs it to the end, gives the same results whatever is in
// unset and freed memory and wherever its objects lie, and can then be made to free all that it
// still owns. The last rule needs no model of ownership: an object that was given away twice, or
// freed while another held it, leaves no way to free everything once.
#pragma once

#include "api/driver/runner.h"

namespace tacit::api {

/// Removes the calls that were left out. Returns where each call went.
std::vector<CallIndex> drop_unmade_calls(Sequence& sequence, const Outcome& outcome);

/// Appends the calls that free its objects. Returns false if no such calls were found.
bool add_cleanup(Sequence& sequence, Runner& judge, const Library& library);

/// Whether it makes all its calls, with the same results under each paint, in a new process.
bool is_steady(const Sequence& sequence, Runner& judge, const Trial& trial = {});

/// The sequence with its cleanup, if it is valid and takes no longer than that.
std::optional<Sequence> make_valid(Sequence sequence, Runner& judge, const Library& library,
                                   uint64_t microseconds);

} // namespace tacit::api
