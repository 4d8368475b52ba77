// How the code tells which member of a union is in use: by another field of the same struct, which
// it tests or sets where it uses the member.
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
  std::set<int64_t> values; ///< under which the member is used
};

class UnionTags {
public:
  explicit UnionTags(const Settings& settings) : settings_(settings) {}

  /// `holder` is the field that is the union. Nothing if this file's code does not show it. The
  /// whole file must have been parsed.
  std::optional<UnionTag> tag_of(const clang::FieldDecl& holder, const clang::FieldDecl& member);

private:
  using Field = const clang::FieldDecl*;
  /// For each holder and each tag, the values under which each member is used.
  using Sightings = std::map<Field, std::map<Field, std::map<Field, std::set<int64_t>>>>;
  class Finder;

  const Settings& settings_;
  std::optional<Sightings> sightings_;
};

} // namespace tacit::instrumenter
