// A prototype does not say what a variadic function takes, but the calls in the tests' source do.
#pragma once

#include "api/model/interface.h"

namespace tacit::api {

/// Replaces each variadic function by an operation for each list of types that it can be given. One
/// that no test calls gets an obstacle.
void add_variadic_shapes(Interface& interface, const Recording& recording);

} // namespace tacit::api
