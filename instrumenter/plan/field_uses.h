// What all the functions of one file show of each field.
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

  Fields keys;        ///< that are ordered against something other than a constant
  Fields counters;    ///< that are added to, or taken from
  Fields subscripted; ///< pointers
  Fields ends;        ///< pointers that may point just past an array
};

FieldUses field_uses_in(clang::ASTContext& context, const Settings& settings);

} // namespace tacit::instrumenter
