#include "triage/traits.h"

#include "analysis/profile.h"
#include "spec/expr/printer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <mutex>

namespace tacit::triage {

using namespace analysis;
using namespace spec;
using namespace trace;

namespace {

struct FiguresOfRuns {
  std::mutex mutex;
  std::map<uint64_t, std::vector<Measure>> measures; ///< by the point's identity
  std::map<std::pair<size_t, size_t>, Figures> runs;
};

class FigureReader : public RunConsumer {
public:
  explicit FigureReader(FiguresOfRuns& gathered) : gathered_(gathered) {}

  bool wants(const PointPtr& /*shared*/) override { return false; }

  void add(const PointPtr& point, const Block& block) override {
    std::unique_lock lock(gathered_.mutex);
    const auto [known, is_new] = gathered_.measures.try_emplace(point->identity);
    const std::vector<Measure>& measures =
        is_new ? known->second = measures_of(*point) : known->second;
    lock = std::unique_lock(mutex_);
    const std::string function(function_name(point->owner));
    const std::string where = place_of(*point).point();
    figures_[{function, "the number of samples at its " + where}] +=
        static_cast<double>(block.samples());
    for (size_t site = 0; site < point->sites.size(); ++site) {
      double& was_taken =
          figures_[{function, fmt::format("whether it left by {}", point->sites[site].text)}];
      was_taken = std::ranges::count(block.events, site, &Event::site) > 0 ? 1 : was_taken;
    }
    for (const Measure& measure : measures) {
      std::vector<double> values = numbers_of(measure.expr, block);
      if (std::erase_if(values, [](double each) { return !std::isfinite(each); });
          !values.empty()) {
        const auto [low, high] = std::ranges::minmax(values);
        double& least =
            figures_
                .try_emplace({function, fmt::format("the least {} at its {}", measure.name, where)},
                             low)
                .first->second;
        double& greatest =
            figures_
                .try_emplace(
                    {function, fmt::format("the greatest {} at its {}", measure.name, where)}, high)
                .first->second;
        least = std::min(least, low);
        greatest = std::max(greatest, high);
      }
    }
  }

  void finish(const Run& run) override {
    const std::scoped_lock lock(gathered_.mutex);
    gathered_.runs[run.position] = std::move(figures_);
  }

private:
  FiguresOfRuns& gathered_;
  std::mutex mutex_;
  Figures figures_;
};

} // namespace

std::vector<Figures> figures_of(const Sources& traces) {
  FiguresOfRuns gathered;
  traces.read_all([&] { return std::make_unique<FigureReader>(gathered); });
  std::vector<Figures> all;
  all.reserve(gathered.runs.size());
  for (auto& [position, figures] : gathered.runs) {
    all.push_back(std::move(figures));
  }
  return all;
}

Norms::Norms(std::span<const Figures> passing) : runs_(passing.size()) {
  for (const Figures& run : passing) {
    for (const auto& [trait, value] : run) {
      values_[trait].push_back(value);
    }
  }
  for (auto& [trait, values] : values_) {
    std::ranges::sort(values);
  }
}

Traits Norms::oddities_of(const Figures& run, bool is_passing) const {
  const auto is_count = [](const Trait& trait) { return trait.text.starts_with("the number of"); };
  Traits traits;
  for (const auto& [trait, value] : run) {
    const auto known = values_.find(trait);
    std::vector<double> others = known == values_.end() ? std::vector<double>() : known->second;
    if (is_passing) {
      others.erase(std::ranges::find(others, value));
    }
    if (others.empty() && is_count(trait)) {
      traits[{trait.function, trait.text + " is not 0, as it is in the passing runs"}] = 1;
    }
    if (const double excess =
            others.empty() ? 0 : std::max(others.front() - value, value - others.back());
        excess > 0) {
      // A step beyond a wide range, or beyond that of a few runs, says little.
      const double share = static_cast<double>(others.size()) / static_cast<double>(runs_);
      traits[{trait.function, fmt::format("{} is {} than in any passing run", trait.text,
                                          value < others.front() ? "lower" : "higher")}] =
          share * excess / (excess + others.back() - others.front());
    }
  }
  for (const auto& [trait, values] : values_) {
    if (is_count(trait) && !run.contains(trait) && values.size() + (is_passing ? 1 : 0) == runs_) {
      traits[{trait.function, trait.text + " is 0, as in no passing run"}] = 1;
    }
  }
  return traits;
}

// The budget covers all the enforced lines together.
double chance_of_breaking(const Invariant& line) {
  return (line.enforced                               ? 0.1
          : line.justification == Justification::thin ? 1
                                                      : 2) /
         static_cast<double>(line.runs + 4);
}

void add_lines(const Spec& spec, const checker::RunReport& run, Traits& traits) {
  constexpr double most_surprise = 6;
  constexpr double of_a_rare_premise = 0.3;
  for (const checker::Violation& violation : run.violations) {
    const Invariant& line = spec.invariants[violation.line];
    traits[{std::string(function_name(violation.place.owner)), "it breaks " + print(line.expr)}] =
        std::min(1.0, -std::log(chance_of_breaking(line)) / most_surprise);
  }
  for (const uint32_t index : run.tested) {
    if (const Invariant& line = spec.invariants[index];
        line.expr->op == Op::implies && 2 * line.runs < spec.runs) {
      traits[{std::string(function_name(line.place.owner)),
              "it meets " + print(line.expr->operands[0])}] = of_a_rare_premise;
    }
  }
}

} // namespace tacit::triage
