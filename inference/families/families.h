// The families of invariants. Each is a function in a file of families/. Those for the points of
// functions and types are listed in families.def, which says what each may assume.
//
// A family only proposes. Every candidate is then tested on the rows, so a wrong one costs only
// time.
#pragma once

#include "inference/terms/candidate.h"
#include "inference/terms/view.h"

namespace tacit::inference {

/// The candidates that the view's summaries suggest.
Candidates propose(const View& view);
/// The candidates that are worth testing whatever the rows are.
Candidates conjecture(const Terms& terms);
/// Whether a conjecture is tried under each premise too.
bool is_worth_a_premise(const Candidate& conjecture);

#define TACIT_PROPOSES(name) void name(const View& view, Candidates& out);
#define TACIT_PROPOSES_FROM_SUMMARIES TACIT_PROPOSES
#define TACIT_CONJECTURES(name) void name(const Terms& terms, Candidates& out);
#include "inference/families/families.def"

// These two families have points of their own, whose samples span several calls.
void propose_call_orders(const View& view, Candidates& out);
void propose_call_relations(const View& view, Candidates& out);

/// The only family for the objects that a walk reached.
void propose_links(const View& view, Candidates& out);

/// The groups of comparable terms among which equations are sought. A term that is comparable to
/// any other is in every group.
std::vector<std::vector<size_t>> linear_groups(std::span<const Term* const> terms);
/// The highest degree of equation that is sought among this many terms.
size_t degree_for(const Terms& terms, size_t count);

} // namespace tacit::inference
