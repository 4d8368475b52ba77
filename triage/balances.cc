#include "triage/balances.h"

#include "base/text.h"

#include <algorithm>
#include <cassert>
#include <cmath>

namespace tacit::triage {

using namespace analysis;
using namespace base;

namespace {

/// A program with very many exits keeps only the firmest.
constexpr size_t max_balances = size_t{1} << 20U;
/// An exit that one or two runs took is equal to many others by chance.
constexpr uint32_t least_equal_runs = 3;

/// Nothing if the first count is ever the greater.
std::optional<uint32_t> count_equal_runs(std::span<const uint64_t> lesser,
                                         std::span<const uint64_t> greater) {
  assert(lesser.size() == greater.size() && "each exit has a count for each run");
  uint32_t equal = 0;
  for (size_t run = 0; run < lesser.size(); ++run) {
    if (lesser[run] > greater[run]) {
      return std::nullopt;
    }
    equal += lesser[run] > 0 && lesser[run] == greater[run] ? 1 : 0;
  }
  return equal;
}

} // namespace

// Only the runs in which two counts were equal came near to breaking their balance. And where those
// are few of the runs that took the exit, the two probably have nothing to do with each other.
Balances::Balances(const ExitTable& training) {
  std::vector<std::vector<uint64_t>> counts;
  for (auto& [name, column] : training.columns()) {
    exits_.push_back(name);
    counts.push_back(std::move(column));
  }
  const auto keep_firmest = [&] {
    std::ranges::stable_sort(balances_, std::greater(), &Balance::nats);
    balances_.resize(std::min(balances_.size(), max_balances));
  };
  for (uint32_t lesser = 0; lesser < counts.size(); ++lesser) {
    const auto taken = static_cast<double>(
        counts[lesser].size() - static_cast<size_t>(std::ranges::count(counts[lesser], 0)));
    for (uint32_t greater = 0; greater < counts.size(); ++greater) {
      const uint32_t equal = count_equal_runs(counts[lesser], counts[greater]).value_or(0);
      if (equal >= least_equal_runs && lesser != greater) {
        balances_.push_back(
            {lesser, greater, equal, static_cast<float>(std::log1p(equal) * equal / taken)});
      }
    }
    if (balances_.size() > 2 * max_balances) {
      keep_firmest();
    }
  }
  keep_firmest();
}

std::optional<std::pair<double, std::string>>
Balances::firmest_broken(const ExitCounts& run) const {
  std::vector<uint64_t> counts(exits_.size());
  std::ranges::transform(exits_, counts.begin(), [&](const std::string& name) {
    const auto found = run.find(name);
    return found == run.end() ? 0 : found->second;
  });
  const auto broken = std::ranges::find_if(
      balances_, [&](const Balance& each) { return counts[each.lesser] > counts[each.greater]; });
  if (broken == balances_.end()) {
    return std::nullopt;
  }
  return std::pair(
      broken->nats,
      printable(fmt::format("{} {} and {} {}, where {} had them equally often and none had more of "
                            "the first",
                            exits_[broken->lesser], count_of(counts[broken->lesser], "time"),
                            exits_[broken->greater], count_of(counts[broken->greater], "time"),
                            count_of(broken->equal_runs, "training run"))));
}

} // namespace tacit::triage
