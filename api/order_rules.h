// What the interface and new calls say of the rules of order that inference has found. The rules
// that a person has had a hand in are left alone.
#pragma once

#include "api/driver/encoding.h"
#include "spec/file/spec.h"

namespace tacit::api {

/// From the spec that tells misuse, so that calls which break such a rule without harm refute it.
/// Those that forbid a leak or the use of freed memory stay, since that is harm.
void drop_rules_to_refute(spec::Spec& contract, const Library& library);

/// Those that name a function which no public header declares.
void drop_private_rules(spec::Spec& spec, const Interface& interface);

} // namespace tacit::api
