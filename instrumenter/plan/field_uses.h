// How the functions of one file use each field.
#pragma once

#include "instrumenter/driver/settings.h"

#include <map>
#include <set>

namespace clang {
class ASTContext;
class FieldDecl;
} // namespace clang

namespace tacit::instrumenter {

struct FieldUses {
  using Fields = std::set<const clang::FieldDecl*>;

  Fields keys;        ///< compared by order with something other than a constant
  Fields counters;    ///< added to or subtracted from
  Fields subscripted; ///< pointers that are subscripted
  Fields ends;        ///< pointers that may point just past an array
};

FieldUses field_uses_in(clang::ASTContext& context, const Settings& settings);

} // namespace tacit::instrumenter
