// Mod/ref analysis: what a function reads and writes, including what its callees do to their
// arguments.
#pragma once

#include "instrumenter/driver/settings.h"
#include "instrumenter/plan/access.h"

#include <map>
#include <set>

namespace clang {
class FunctionDecl;
} // namespace clang

namespace tacit::instrumenter {

/// How many calls away a use is. 0 is the function's own body.
using Distance = uint8_t;
inline constexpr Distance never = UINT8_MAX;

struct Effect {
  Access access;
  Distance read = never;
  Distance written = never;
  bool is_whole = false;   ///< it covers a struct with all its fields
  bool is_assumed = false; ///< it was passed to a function whose body is not visible
  bool is_walk = false;    ///< it is a link that a loop follows
};

/// An abstract value: what an expression may point to, or which subscripts it may equal.
struct Value {
  std::vector<Access> targets; ///< of a pointer, an iterator or a reference
  std::vector<Index> indices;  ///< of an integer
};

struct Effects {
  std::map<std::string, Effect> by_key;
  Value result;
  /// Those that it or a direct callee names, in any object.
  std::set<const clang::FieldDecl*> fields;
  bool is_cut_short = false; ///< some effects were too many to keep, or could not be followed
  /// During the walk of a body: the keys that it has certainly stored to so far. Reading one of
  /// these does not read the caller's value.
  std::set<std::string> overwritten;

  void add(const Effect& effect);
};

class EffectFinder {
public:
  explicit EffectFinder(const Settings& settings) : settings_(settings) {}

  /// In a cycle of calls, a function that is still being analysed counts as having no effects.
  const Effects& of(const clang::FunctionDecl& function);
  /// The callee's definition, or null if `caller` may not rely on it. It must be user code, and a
  /// function in a header must get the same plan in every file that includes it.
  [[nodiscard]] const clang::FunctionDecl* visible(const clang::FunctionDecl* callee,
                                                   const clang::FunctionDecl& caller) const;
  [[nodiscard]] const Settings& settings() const { return settings_; }

private:
  const Settings& settings_;
  std::map<const clang::FunctionDecl*, Effects> known_;
  size_t depth_ = 0;
};

} // namespace tacit::instrumenter
