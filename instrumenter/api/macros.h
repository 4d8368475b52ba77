#pragma once

#include "instrumenter/api/headers.h"

namespace clang {
class Preprocessor;
} // namespace clang

namespace tacit::instrumenter {

/// The headers' macros that expand to an integer, such as `4`, `(1 << 2)` and `(A | B)`.
std::map<std::string, int64_t> integer_macros(const clang::Preprocessor& preprocessor,
                                              const Headers& headers);

} // namespace tacit::instrumenter
