// What the lines of a point need to have read, and which neighbours share a condition.
#pragma once

#include "instrumenter/enforce/enforced.h"

#include <map>
#include <span>

namespace tacit::instrumenter {

/// For each column, whether more than its size is needed.
using Needs = std::map<size_t, bool>;

void add_needs(const spec::Expr& expr, Needs& needs);
Needs needs_of(const spec::Expr& expr);

/// Null if it has none.
spec::Expr premise_of(const DueLine& line);

using Lines = std::span<const DueLine>;

/// These keep the order of the lines, so the first that is broken is the one reported.
std::vector<Lines> group_by_object(Lines lines);
/// A line without a premise is a group of its own.
std::vector<Lines> group_by_premise(Lines lines);

/// Whether a line of an exit can tell nothing more than those of the entry, in a function that
/// changes nothing.
bool is_settled_on_entry(const DueLine& line, Lines on_entry);

} // namespace tacit::instrumenter
