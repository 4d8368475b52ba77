// Describes each run by how it differs from the passing ones.
#pragma once

#include "checker/report/report.h"
#include "trace/sources.h"

#include <map>

namespace tacit::triage {

struct Trait {
  std::string function;
  std::string text; ///< "return is higher than in any passing run"

  auto operator<=>(const Trait&) const = default;
};

/// How marked each is, up to 1.
using Traits = std::map<Trait, double>;

/// The least and the greatest of each value in a run, how often each function was called, and which
/// of its exits were taken.
using Figures = std::map<Trait, double>;

/// In the order of the runs' positions.
std::vector<Figures> figures_of(const trace::Sources& traces);

class Norms {
public:
  explicit Norms(std::span<const Figures> passing);

  /// Where a run goes beyond them. A passing run is judged by the others.
  [[nodiscard]] Traits oddities_of(const Figures& run, bool is_passing) const;

private:
  size_t runs_;
  std::map<Trait, std::vector<double>> values_; ///< sorted
};

/// The lines that it broke, and those with a premise that it met.
void add_lines(const spec::Spec& spec, const checker::RunReport& run, Traits& traits);

/// The chance that a new passing run breaks it.
double chance_of_breaking(const spec::Invariant& line);

} // namespace tacit::triage
