// Finds which variables a point's lines need, and groups adjacent lines that share a condition.
#pragma once

#include "instrumenter/enforce/enforced.h"

#include <map>
#include <span>

namespace tacit::instrumenter {

/// For each column, whether more than its size is needed.
using Needs = std::map<size_t, bool>;

void add_needs(const spec::Expr& expr, Needs& needs);
Needs needs_of(const spec::Expr& expr);

using Lines = std::span<const CheckedLine>;

/// Both groupings keep the order of the lines, so the first broken line is the one reported.
std::vector<Lines> group_by_object(Lines lines);
/// A line without a premise is a group of its own.
std::vector<Lines> group_by_premise(Lines lines);

/// Whether the entry's checks already decide this line of the exit, in a function that changes
/// nothing.
bool is_settled_on_entry(const CheckedLine& line, Lines on_entry);

} // namespace tacit::instrumenter
