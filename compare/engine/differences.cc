// The recorded inputs of a call are not all that it depends on, so one key may have several values
// even within a run. A function differs only if, for one key, the new run has lost a value and
// gained another. A test that merely gains or loses calls does neither.
//
// Even that can come from what was not recorded: other data in a test that was edited, another
// interleaving of threads, another random number. So a run's differences count only if the test had
// done just the same up to the first of them, or if an edited function is among them.
//
// An edited function may also leave its change where nothing is recorded. That shows only later,
// when some function that was not edited makes other calls.
#include "compare/engine/differences.h"

#include "base/parallel.h"
#include "base/text.h"
#include "compare/engine/call_reader.h"

#include <algorithm>

namespace tacit::compare {

using namespace base;
using namespace trace;

namespace {

/// A hash of each function's samples, in order, and of the run's output if it had a part in that.
std::vector<uint64_t> digests_of(const Version& version, Side side,
                                 const Correspondence& correspondence, const Noise& noise) {
  std::vector<uint64_t> digests(correspondence.functions().size());
  for (const auto& [point, samples, sums, has_written] : version.survey.sums_of(version.run)) {
    if (const ComparedColumns* compared = correspondence.columns_of(*point, side)) {
      const auto kind = static_cast<uint64_t>(point->kind);
      digests[compared->function] += samples * mix_hash(1, kind);
      digests[compared->function] += has_written && !noise.in_output ? version.run.output.hash : 0;
      for (const ComparedColumns::Column& column : compared->columns) {
        digests[compared->function] +=
            noise.variables.contains(column.key)
                ? 0
                : sums[column.index].ordered * (mix_hash(column.key, kind) | 1U);
      }
    }
  }
  return digests;
}

/// Takes facts in the table's order.
class Balance {
public:
  void add(const Fact& fact) {
    if (fact.key != key_) {
      end_key();
    } else if (fact.value != value_) {
      end_value();
    }
    key_ = fact.key;
    value_ = fact.value;
    (fact.side == Side::before ? before_ : after_) = fact;
  }

  void end_key() {
    end_value();
    if (gained_ && gained_->aspect == Aspect::public_history && !is_known_) {
      departure = std::min(departure, gained_->begun);
    }
    if (gained_ && lost_ && gained_->function < UINT32_MAX) {
      const Difference found{
          gained_->function, gained_->aspect, gained_->last, {lost_->begun, gained_->begun}};
      Difference& known = earliest.try_emplace({found.function, found.aspect}, found).first->second;
      known = found.when < known.when ? found : known;
    }
    gained_ = lost_ = std::nullopt;
    is_known_ = false;
  }

  std::map<std::pair<uint32_t, Aspect>, Difference> earliest;
  uint64_t departure = UINT64_MAX; ///< when the test first did what it had not done before

private:
  /// Of a value that both runs have, it is not known which call was the odd one, so the last
  /// counts.
  static void keep_earlier(std::optional<Fact>& kept, Fact fact, bool is_alone) {
    fact.last = is_alone ? fact.first : fact.last;
    kept = kept && kept->last <= fact.last ? kept : fact;
  }

  void end_value() {
    is_known_ = is_known_ || before_.count > 0;
    if (after_.count > before_.count) {
      keep_earlier(gained_, after_, before_.count == 0);
    } else if (after_.count < before_.count) {
      keep_earlier(lost_, before_, after_.count == 0);
    }
    before_ = after_ = {};
  }

  uint64_t key_ = 0;
  uint64_t value_ = 0;
  Fact before_;
  Fact after_;
  std::optional<Fact> gained_;
  std::optional<Fact> lost_;
  bool is_known_ = false; ///< whether the old run has the key
};

bool is_repeatable(const Version& before, const Version& after, const Noise& noise) {
  return noise.is_silent() && !before.run.has_threads && !after.run.has_threads;
}

std::vector<Difference> read_differences(const Version& before, const Version& after,
                                         const PairSettings& settings) {
  FactTable facts;
  parallel_for(2, [&](size_t index) {
    const auto side = static_cast<Side>(index);
    const Version& version = side == Side::before ? before : after;
    version.survey.sources().read(version.run.source,
                                  [&] { return read_calls(settings, side, facts); });
  });
  Balance balance;
  facts.visit([&](const Fact& fact) { balance.add(fact); });
  balance.end_key();

  const bool is_one_build =
      !before.run.run.build.empty() && before.run.run.build == after.run.run.build;
  std::vector<Difference> all;
  bool is_credible = false;
  for (const auto& [key, each] : balance.earliest) {
    if (each.aspect != Aspect::callees || (!settings.noise.in_calls && !after.run.has_threads)) {
      all.push_back(each);
      is_credible =
          is_credible ||
          (is_repeatable(before, after, settings.noise) && each.when < balance.departure) ||
          settings.correspondence.functions()[each.function].is_edited.value_or(!is_one_build);
    }
  }
  std::ranges::stable_sort(all, {}, &Difference::when);
  return is_credible ? all : std::vector<Difference>();
}

} // namespace

std::vector<Difference> differences_between(const Version& before, const Version& after,
                                            const Correspondence& correspondence,
                                            const Noise& noise) {
  PairSettings settings{correspondence, noise};
  const std::vector<uint64_t> digests = digests_of(after, Side::after, correspondence, noise);
  bool ran_edited_code = false;
  for (size_t i = 0; const uint64_t old : digests_of(before, Side::before, correspondence, noise)) {
    settings.may_differ.push_back(old != digests[i]);
    ran_edited_code =
        ran_edited_code || (digests[i] != 0 && correspondence.functions()[i].is_edited == true);
    ++i;
  }
  if (std::ranges::count(settings.may_differ, true) == 0) {
    return {};
  }
  std::vector<Difference> found = read_differences(before, after, settings);
  settings.follows_all = found.empty() && ran_edited_code && is_repeatable(before, after, noise);
  return settings.follows_all ? read_differences(before, after, settings) : found;
}

} // namespace tacit::compare
