// Each family of invariants is one file in families/, and one line in families.def.
//
// A family only proposes. Every candidate is then evaluated on the rows, so a wrong one costs time
// and nothing else. Where the rows were thinned, a family must keep to what the Sieve summarises:
// a View's summaries, the hulls of linear terms, and conjectures.
#pragma once

#include "inference/terms/candidate.h"
#include "inference/terms/view.h"

namespace tacit::inference {

/// What the view's rows suggest.
Candidates propose(const View& view);
/// What is worth trying whatever the rows are.
Candidates conjecture(const Terms& terms);
/// Whether a conjecture is tried under each premise too.
bool is_worth_a_premise(const Candidate& conjecture);

#define TACIT_PROPOSES(name) void name(const View& view, Candidates& out);
#define TACIT_CONJECTURES(name) void name(const Terms& terms, Candidates& out);
#include "inference/families/families.def"

// These two have points of their own, whose samples span calls.
void propose_call_orders(const View& view, Candidates& out);
void propose_call_relations(const View& view, Candidates& out);

/// The only family for the objects that a walk reached.
void propose_links(const View& view, Candidates& out);

/// The groups of terms whose hull is looked at. Terms that meet any group are in each.
std::vector<std::vector<size_t>> linear_groups(std::span<const Term* const> terms);
/// The highest degree of equation that is looked for among this many terms.
size_t degree_for(const Terms& terms, size_t count);

} // namespace tacit::inference
