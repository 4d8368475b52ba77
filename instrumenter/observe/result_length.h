// Finds the parameter through which a function says how long the array is that it returns.
#pragma once

namespace clang {
class FunctionDecl;
class ParmVarDecl;
} // namespace clang

namespace tacit::instrumenter {

/// Finds the parameter, whatever its name, that receives the counter by which the function fills
/// the array, as in `items[count++] = item`. Null if there is none.
const clang::ParmVarDecl* length_of_result(const clang::FunctionDecl& function);

} // namespace tacit::instrumenter
