// Filters the inferred rules on the order of calls by what the interface and new sequences show.
// Rules that a person wrote or reviewed are left alone.
#pragma once

#include "api/driver/encoding.h"
#include "spec/file/spec.h"

namespace tacit::api {

/// Removes rules of order from the contract, so that a sequence which breaks one without harm can
/// refute it. A rule that only harm can break stays.
void drop_rules_to_refute(spec::Spec& contract, const Library& library);

/// Removes the rules that name a function which no public header declares.
void drop_private_rules(spec::Spec& spec, const Interface& interface);

} // namespace tacit::api
