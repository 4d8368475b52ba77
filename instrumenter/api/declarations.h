// Lists what a test can do with the headers that it includes.
#pragma once

#include "instrumenter/api/headers.h"
#include "trace/api/unit.h"

namespace clang {
class Preprocessor;
} // namespace clang

namespace tacit::instrumenter {

/// Fills in the unit's headers, operations, types and constants.
void describe_interface(clang::ASTContext& context, const clang::Preprocessor& preprocessor,
                        const Settings& settings, const Headers& headers, trace::ApiUnit& unit);

} // namespace tacit::instrumenter
