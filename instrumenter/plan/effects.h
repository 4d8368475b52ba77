// What a function reads and writes, with what its callees do to their arguments.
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
  bool is_whole = false;   ///< of a struct with all its fields
  bool is_assumed = false; ///< it was handed to a function that is out of sight
  bool is_walk = false;    ///< of a link that a loop follows
};

/// What an expression's value may be, as far as it matters for what is touched.
struct Value {
  std::vector<Access> targets; ///< of a pointer, an iterator or a reference
  std::vector<Index> indices;  ///< of an integer
};

struct Effects {
  std::map<std::string, Effect> by_key;
  Value result;
  std::set<const clang::FieldDecl*> fields; ///< that it or a direct callee names, in any object
  bool is_cut_short = false; ///< some were too many to keep, or could not be followed
  /// While a body is walked: the keys that it has surely stored to by now. To read one of those is
  /// not to read what the caller left there.
  std::set<std::string> overwritten;

  void add(const Effect& effect);
};

class EffectFinder {
public:
  explicit EffectFinder(const Settings& settings) : settings_(settings) {}

  /// Within a cycle of calls, a function that is being looked at has no effects yet.
  const Effects& of(const clang::FunctionDecl& function);
  /// The callee's body, if `caller` may rely on it. It must be the user's, and a function in a
  /// header must be planned alike in every file that includes it.
  [[nodiscard]] const clang::FunctionDecl* visible(const clang::FunctionDecl* callee,
                                                   const clang::FunctionDecl& caller) const;
  [[nodiscard]] const Settings& settings() const { return settings_; }

private:
  const Settings& settings_;
  std::map<const clang::FunctionDecl*, Effects> known_;
  size_t depth_ = 0;
};

} // namespace tacit::instrumenter
