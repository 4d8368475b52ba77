#include "checker/diff/trace_diff.h"

#include "analysis/steadiness.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "checker/diff/divergence.h"
#include "spec/match/renaming.h"

#include <algorithm>
#include <mutex>

namespace tacit::checker {

using namespace analysis;
using namespace base;
using namespace spec;
using namespace trace;

namespace {

constexpr size_t max_listed = 10;

/// What a first reading of one version's traces shows.
struct Survey {
  std::vector<Run> runs;
  std::set<std::string> functions;
  Steadiness steadiness;
  std::mutex mutex;

  class Reader : public RunConsumer {
  public:
    explicit Reader(Survey& survey) : survey_(survey) {}
    void add(const PointPtr& point, const Block& block) override {
      const std::scoped_lock lock(mutex_);
      digest_.points[point->identity].add(point, block);
    }
    void finish(const Run& run) override {
      const std::scoped_lock lock(survey_.mutex);
      for (const auto& [identity, entry] : digest_.points) {
        if (entry.point->kind == PointKind::table && !entry.point->file.empty()) {
          throw Error(
              "{}: a table has no calls to compare; infer a spec from each, and compare those",
              entry.point->file);
        }
        survey_.functions.insert(entry.point->owner);
      }
      survey_.runs[run.position.first] = run;
      survey_.steadiness.add(run, std::move(digest_));
    }

  private:
    Survey& survey_;
    std::mutex mutex_;
    RunDigest digest_;
  };

  explicit Survey(const Sources& sources) : runs(sources.size()) {
    sources.read_all([this] { return std::make_unique<Reader>(*this); });
  }
};

/// The program's own name is left out: two versions are often built under two names.
std::string key_of(const Run& run) {
  if (run.command.empty() || !run.test.empty()) {
    return run.test.empty() ? run.name : run.test;
  }
  return join({run.command.begin() + 1, run.command.end()}, "\n") + "\n" + run.input;
}

std::vector<std::pair<size_t, size_t>> pair_runs(const Survey& before, const Survey& after) {
  std::multimap<std::string, size_t> waiting;
  for (size_t i = 0; i < before.runs.size(); ++i) {
    waiting.emplace(key_of(before.runs[i]), i);
  }
  std::vector<std::pair<size_t, size_t>> pairs;
  for (size_t j = 0; j < after.runs.size(); ++j) {
    if (const auto found = waiting.lower_bound(key_of(after.runs[j]));
        found != waiting.end() && found->first == key_of(after.runs[j])) {
      pairs.emplace_back(found->second, j);
      waiting.erase(found);
    }
  }
  for (size_t i = 0, count = pairs.empty() ? std::min(before.runs.size(), after.runs.size()) : 0;
       i < count; ++i) {
    pairs.emplace_back(i, i);
  }
  return pairs;
}

CommonGround common_ground(const Survey& before, const Survey& after,
                           std::span<const Unsteady> given) {
  CommonGround common;
  for (const std::string& now : after.functions) {
    const auto old = before.functions.contains(now)
                         ? before.functions.find(now)
                         : std::ranges::find_if(before.functions, [&](const std::string& each) {
                             return !after.functions.contains(each) && renaming_between(each, now);
                           });
    if (old != before.functions.end()) {
      common.old_signatures[now] = *old;
      common.known.insert(*old);
    }
  }
  for (const std::vector<Unsteady>& list :
       {before.steadiness.unsteady(), std::vector(given.begin(), given.end())}) {
    for (const Unsteady& variable : list) {
      common.unsteady.emplace(variable.place.owner, variable.path);
    }
  }
  return common;
}

EventLog read_log(const Sources& sources, size_t index) {
  EventLog result;
  sources.read(index, log_runs([&](const Run& /*run*/, EventLog log) { result = std::move(log); }));
  return result;
}

std::optional<Divergence> compare_endings(const Run& before, const Run& after) {
  const auto describe = [](const Run& run) {
    return run.ending == abi::Ending::signalled ? "died of " + signal_name(run.code)
                                                : fmt::format("exited with {}", run.code);
  };
  if (before.ending == abi::Ending::unknown || after.ending == abi::Ending::unknown ||
      describe(before) == describe(after)) {
    return std::nullopt;
  }
  return Divergence{"the program", "", describe(after),
                    "  it used to have " + describe(before) + "\n"};
}

using Group = std::vector<std::pair<Divergence, std::string>>;

std::string print_groups(std::map<std::pair<bool, std::string>, Group>& by_function) {
  std::vector<Group> groups;
  groups.reserve(by_function.size());
  for (auto& [key, group] : by_function) {
    groups.push_back(std::move(group));
  }
  std::ranges::stable_sort(groups, std::greater(), [](const Group& group) {
    return std::pair(group[0].first.is_result, group.size());
  });
  std::string text;
  for (const Group& group : std::span(groups).first(std::min(groups.size(), max_listed))) {
    const auto& [first, run] = group[0];
    text += fmt::format(
        "{}{}{} got the same inputs and {}\n{}  in run {}{}\n", first.location,
        first.is_result ? "" : "note: with the same results, ", first.function, first.what,
        first.details, printable(run),
        group.size() > 1 ? fmt::format(", and in {}", count_of(group.size() - 1, "more run")) : "");
  }
  return text +
         (groups.size() > max_listed
              ? fmt::format("note: and {}\n", count_of(groups.size() - max_listed, "more function"))
              : "");
}

} // namespace

TraceDiff diff_traces(const Sources& before, const Sources& after,
                      std::span<const Unsteady> unsteady) {
  const Survey old(before);
  const Survey now(after);
  const CommonGround common = common_ground(old, now, unsteady);
  if (common.known.empty()) {
    throw Error("the two sets of traces have no function in common");
  }
  const std::vector<std::pair<size_t, size_t>> pairs = pair_runs(old, now);
  std::vector<std::optional<Divergence>> found(pairs.size());
  parallel_for(pairs.size(), [&](size_t i) {
    const auto [a, b] = pairs[i];
    found[i] = first_divergence(read_log(before, a), read_log(after, b), common);
    if (const std::optional<Divergence> ending = compare_endings(old.runs[a], now.runs[b])) {
      Divergence first = found[i].value_or(*ending);
      first.is_result = true;
      found[i] = first;
    }
  });
  std::map<std::pair<bool, std::string>, Group> by_function;
  size_t differing = 0;
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (const std::optional<Divergence>& each = found[i]) {
      by_function[{each->is_result, each->function}].emplace_back(*each,
                                                                  now.runs[pairs[i].second].name);
      differing += each->is_result ? 1 : 0;
    }
  }
  std::string text = print_groups(by_function);
  if (const size_t unpaired = before.size() + after.size() - 2 * pairs.size(); unpaired > 0) {
    text += fmt::format("note: {} had no partner with the same command and input\n",
                        count_of(unpaired, "run"));
  }
  if (!common.unsteady.empty()) {
    text += fmt::format("note: left out {} that can differ between runs on one input\n",
                        count_of(common.unsteady.size(), "variable"));
  }
  return {text + fmt::format("{} of runs compared: {} differ.\n", count_of(pairs.size(), "pair"),
                             differing),
          differing > 0};
}

} // namespace tacit::checker
