// Learns from the library's code which member of a union goes with which value of its tag.
#pragma once

#include "abi/observed_code.h"

#include <set>

namespace clang {
class FunctionDecl;
} // namespace clang

namespace tacit::instrumenter {

void add_union_cases(const clang::FunctionDecl& function, std::set<abi::UnionCase>& cases);

} // namespace tacit::instrumenter
