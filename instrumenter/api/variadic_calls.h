// What a test's call of a variadic function shows of the arguments that the function takes.
#pragma once

#include "instrumenter/api/values.h"

#include <optional>

namespace clang {
class CallExpr;
} // namespace clang

namespace tacit::instrumenter {

/// An entry for trace::ApiUnit::variadic_calls. Returns nothing if the format is not a constant.
std::optional<std::vector<trace::ApiValue>> describe_variadic_call(const clang::CallExpr& call,
                                                                   ValueDescriber& values);

} // namespace tacit::instrumenter
