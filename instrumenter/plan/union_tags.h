// Finds the tag of a union: another field of the same struct, which the code tests or sets wherever
// it uses a member.
#pragma once

#include "instrumenter/driver/settings.h"

#include <map>
#include <optional>
#include <set>

namespace clang {
class FieldDecl;
} // namespace clang

namespace tacit::instrumenter {

struct UnionTag {
  const clang::FieldDecl* field;
  std::set<int64_t> values; ///< those under which the member is used
};

class UnionTags {
public:
  explicit UnionTags(const Settings& settings) : settings_(settings) {}

  /// `holder` is the field whose type is the union. Returns nothing if this file's code shows no
  /// tag. The whole file must have been parsed.
  std::optional<UnionTag> tag_of(const clang::FieldDecl& holder, const clang::FieldDecl& member);

private:
  using Field = const clang::FieldDecl*;
  /// For each holder and each tag, the values under which each member is used.
  using TagUses = std::map<Field, std::map<Field, std::map<Field, std::set<int64_t>>>>;
  class Finder;

  const Settings& settings_;
  std::optional<TagUses> tag_uses_;
};

} // namespace tacit::instrumenter
