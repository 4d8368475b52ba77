// The named forms that speak of several calls: their order on one object, and relations between
// calls of a function. Their arguments are names of functions or of parameters.
#pragma once

#include "spec/expr/expr.h"

namespace tacit::spec {

enum class CallForm : uint8_t {
  first,
  last,
  final,
  only_after,
  never_after,
  between,
  outside,
  followed_by,
  unusable_without, ///< its first argument is a field
  no_leak,
  no_use_after_free,
  deterministic,
  increasing,
  decreasing,
  symmetric,
  idempotent,
  inverse,
  law, ///< its only argument is the law's whole text: see law.h
};

/// Returns null if no form has that name. Throws an ExprError if the arguments do not suit the
/// form.
Expr parse_call_form(std::string_view name, std::span<const Expr> arguments, size_t offset);

Expr call_form(CallForm form, const std::vector<std::string>& names);

/// These take a node whose op is `calls`.
CallForm form_of(const Node& node);
std::vector<std::string> names_in(const Node& node);
/// Those of a rule of order's names that are of functions.
std::vector<std::string> functions_in(const Node& node);
trace::PointKind kind_for(const Node& node);
/// Whether the rule is broken only by harm that a run shows: a leak, the use of freed memory, or a
/// call that fails. The other rules go by the order alone.
bool forbids_harm(const Node& node);

} // namespace tacit::spec
