// Finds a library's laws, and tests those of a spec.
#pragma once

#include "api/laws/tester.h"
#include "api/subject.h"
#include "spec/file/spec.h"

namespace tacit::api {

struct LawSettings {
  double seconds = 0;
  uint32_t seed = 1;
  bool stops_at_first = false;
  IsAdmitted is_admitted;
  std::function<void(const std::string&)> progress;
};

struct BrokenLaw {
  std::string law;
  size_t line = 0; ///< in the spec; 0 if it is not there
  size_t held = 0;
  size_t broken = 0;
  std::string culprit; ///< a function whose objects break it, if one was found
  std::string values;  ///< "3 against 2"; empty unless it compares two
  std::string test;    ///< which was seen to fail; empty if none could be written
};

struct LawReport {
  std::vector<BrokenLaw> broken;  ///< of the spec's own
  std::vector<std::string> unfit; ///< "lib.tacit:7: there is no public function 'f'"
  std::vector<size_t> untested;   ///< the lines of those that no case tested
  /// The lines of those that broke in the search, but not in a program of their own.
  std::vector<size_t> unsteady;
  size_t tested = 0;
  size_t cases = 0;
};

/// Of the enforced laws. Throws an Error if one that was written by hand does not fit the library.
LawReport check_laws(Subject& subject, const spec::Spec& spec, const LawSettings& settings);

struct FoundLaws {
  /// With those of the old spec that still hold, other than the ones that a person has had a hand
  /// in.
  std::vector<spec::Invariant> laws;
  std::vector<BrokenLaw> near_laws;
  LawReport of_old;
};

FoundLaws find_laws(Subject& subject, const spec::Spec& old, const LawSettings& settings);

/// Puts them in the place of the spec's laws, and keeps people's decisions.
void replace_laws(spec::Spec& spec, std::span<const spec::Invariant> laws);

} // namespace tacit::api
