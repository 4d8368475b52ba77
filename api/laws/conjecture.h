// A law that is still to be tested, and that may yet need a premise.
#pragma once

#include "api/laws/observers.h"

namespace tacit::api {

/// What a premise may say. Each kind allows those before it too.
enum class PremiseKind : uint8_t {
  none,
  success, ///< a call has succeeded, or a handle is not null
  key,     ///< a key is there or not, an index is in range, or an option is set
  extent,  ///< a text or an object is not empty, or a number is small
  kind,    ///< an object is of a certain kind
};

struct Conjecture {
  /// It declares all its variables, and each of its steps that gives something names that.
  spec::Law law;
  /// It is true in the cases that show something, as when a call has had an effect. Without a
  /// term, all do.
  ExtraTerm witness;
  PremiseKind widest = PremiseKind::kind;
  /// With exceptions, too many functions would seem to agree.
  bool may_have_exceptions = false;
  bool may_be_of_one_kind = false; ///< it is worth having even if it leaves out most objects
};

/// Conjectures that say much the same. The first that holds stands for them all.
struct ConjectureGroup {
  /// The kinds of law, from the most telling to the least.
  enum class Kind : uint8_t { undoing, storing, agreeing, constant };

  Kind kind = Kind::storing;
  std::string function; ///< that it is about
  std::vector<Conjecture> conjectures;
  bool is_constant = false; ///< it says what an observer gives, whatever the arguments
};

/// As people would write it: a result that is used once, and at once, has no name.
spec::Law tidy(spec::Law law);
/// Leaves out the declarations that its calls make needless.
spec::Law without_needless_declarations(spec::Law law, const Planner& planner);

/// Puts a constant in the place of a variable.
void substitute(Conjecture& conjecture, const std::string& variable, const std::string& constant);
/// `steps` is as in an ExtraTerm.
void add_premise(spec::Law& law, const std::string& condition, size_t steps);
void add_exception(spec::Law& law, const std::string& function);
size_t count_uses(const spec::LawTerm& term, const std::string& name);

/// The functions that it calls, in order. Laws that differ only in premises or names share this.
std::string shape_of(const spec::Law& law);

} // namespace tacit::api
