// Evaluates the forms that relate several calls, such as `only_after` and `deterministic`.
#pragma once

#include "spec/logic/evaluator.h"

namespace tacit::spec {

// Beside calls, an order has notes on single functions. One of these stands in place of the call,
// and the function in place of the earlier ones.

/// All that it handed out was freed. Before a real call, it says that the call got a freed object.
inline constexpr std::string_view freed_note = "(freed)";
inline constexpr std::string_view leak_note = "(never freed)";
/// It handed out an object that stayed to the end, and is not known to be lost.
inline constexpr std::string_view kept_note = "(kept)";
/// After a call of the first function, the second handed the same handle out again.
inline constexpr std::string_view reused_note = "(reused)";
/// Code that is not instrumented called it.
inline constexpr std::string_view public_note = "(public)";

// Before a real call, one of these is followed by the name of a pointer in its struct.

inline constexpr std::string_view changed_note = "(changed)";
/// The function reads the pointer, and found it set.
inline constexpr std::string_view given_note = "(given)";
/// The pointer was null, and the call failed.
inline constexpr std::string_view refused_note = "(refused)";

/// Whether the earlier calls are such a note.
bool names_a_field(std::span<const std::string> before);

/// Whether the sample is no step in an object's life.
bool is_note(std::string_view call, std::span<const std::string> before);

/// The node must be bound, and its op must be `calls`.
std::vector<Truth> evaluate_call_form(const Node& node, const trace::Block& block);

/// The names of the functions in a sample's `before` column.
std::vector<std::string> earlier_calls(const trace::Block& block, size_t row);

} // namespace tacit::spec
