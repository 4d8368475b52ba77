// Ranks runs by how unusual they are, and says how much of the learned ranges they cover.
#pragma once

#include "analysis/profile.h"
#include "checker/checker.h"
#include "trace/sources.h"

namespace tacit::triage {

struct RankedRun {
  trace::Run run;
  double surprise = 0;              ///< in nats
  std::vector<std::string> reasons; ///< the weightiest first
};

struct Adequacy {
  std::string place;
  std::string variable;
  double least; ///< in training
  double greatest;
  double covered = 0; ///< a share of the range, or of a few values
  int boundaries = 0; ///< reached, of the one or two that it has

  [[nodiscard]] int all_boundaries() const { return least == greatest ? 1 : 2; }
};

struct Survey {
  std::vector<RankedRun> runs;     ///< the most surprising first
  std::vector<Adequacy> variables; ///< the least covered first
};

Survey survey(const spec::Spec& spec, const analysis::Profile& profile,
              const trace::Sources& traces);

} // namespace tacit::triage
