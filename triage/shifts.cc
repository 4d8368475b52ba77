#include "triage/shifts.h"

#include "base/text.h"
#include "spec/file/spec.h"

#include <algorithm>
#include <cmath>

namespace tacit::triage {

using namespace analysis;
using namespace trace;

namespace {

/// Among thousands of facts, chance gives some this much. Few of them are new, and also common.
constexpr double nats_by_chance = 8;
constexpr double nats_by_chance_if_new = 4;

/// The runs that were asked a question, and those of them that gave one answer.
struct Share {
  double asked;
  double answered;
};

double log_of_choices(const Share& share) {
  int sign = 0;
  return lgamma_r(share.asked + 1, &sign) - lgamma_r(share.answered + 1, &sign) -
         lgamma_r(share.asked - share.answered + 1, &sign);
}

/// How unlikely the two shares are if all the runs are alike, as in Fisher's exact test. That is
/// scaled by the chance that a run which shows the fact is among the excess.
double weight_of_shift(const Share& before, const Share& now) {
  if (now.answered < 2 || before.answered >= before.asked ||
      before.answered * now.asked >= now.answered * before.asked) {
    return 0;
  }
  const double nats = log_of_choices({before.asked + now.asked, before.answered + now.answered}) -
                      log_of_choices(before) - log_of_choices(now);
  const double excess = 1 - (before.answered / before.asked) / (now.answered / now.asked);
  return excess * (nats - (before.answered == 0 ? nats_by_chance_if_new : nats_by_chance));
}

} // namespace

void Shifts::add(const RunFacts& facts, const Run& run) {
  const std::vector<uint64_t> keys = FactCounts::keys_of(facts, run);
  const std::scoped_lock lock(mutex_);
  counts_.add(keys);
  boost::dynamic_bitset<>& shown = runs_[run.position];
  facts.for_each(run, [&](Fact fact, const Point& point, const DescribeFact& describe) {
    const auto [entry, is_new] = numbers_.try_emplace(fact.answer, facts_.size());
    if (is_new) {
      facts_.push_back({fact, spec::place_of(point).describe() + ": " + describe()});
    }
    shown.resize(facts_.size());
    shown.set(entry->second);
  });
}

std::map<Position, std::pair<double, std::string>>
Shifts::clearest(const FactCounts& training) const {
  const auto share_in = [](const FactCounts& counts, const Fact& fact) {
    return Share{static_cast<double>(counts.runs_with(fact.question)),
                 static_cast<double>(counts.runs_with(fact.answer))};
  };
  std::vector<std::tuple<double, std::string, size_t>> shifts;
  for (size_t number = 0; number < facts_.size(); ++number) {
    const auto& [fact, words] = facts_[number];
    const Share before = share_in(training, fact);
    const Share now = share_in(counts_, fact);
    if (const double weight = weight_of_shift(before, now); weight > 0) {
      shifts.emplace_back(
          weight,
          fmt::format("{}, as in {} of the {} runs that came there, and {} of {} in training",
                      base::printable(words), now.answered, now.asked, before.answered,
                      before.asked),
          number);
    }
  }
  // Of facts that go together, the one with the fewest words is likely the plainest.
  std::ranges::sort(shifts, {}, [](const auto& each) {
    const auto& [weight, words, number] = each;
    return std::tuple(-weight, words.size(), std::string_view(words));
  });
  std::map<Position, std::pair<double, std::string>> found;
  for (const auto& [position, shown] : runs_) {
    for (const auto& [weight, words, number] : shifts) {
      if (number < shown.size() && shown[number]) {
        found[position] = {weight, words};
        break;
      }
    }
  }
  return found;
}

} // namespace tacit::triage
