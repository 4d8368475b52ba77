// Finds where two runs of one test first part ways.
#pragma once

#include "spec/file/spec.h"
#include "trace/model/event_log.h"

#include <map>
#include <set>

namespace tacit::checker {

/// What two versions of a program have in common.
struct CommonGround {
  std::map<std::string, std::string> old_signatures; ///< of each function in both, by its new one
  std::set<std::string> known;                       ///< those old signatures
  std::set<std::pair<std::string, trace::Path>> unsteady; ///< signature and variable
};

struct Divergence {
  std::string function; ///< the innermost that got the same inputs in both
  std::string location;
  std::string what; ///< "gave another result"
  std::string details;
  bool is_result = true; ///< and not only another way to the same results
};

std::optional<Divergence> first_divergence(const trace::EventLog& before,
                                           const trace::EventLog& after,
                                           const CommonGround& common);

} // namespace tacit::checker
