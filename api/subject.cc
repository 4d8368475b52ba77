#include "api/subject.h"

#include "api/model/variadic.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "compare/report/report.h"

#include <algorithm>

namespace tacit::api {
namespace {

/// The first seed that calls each operation comes first, and the others in no order.
void order_seeds(std::vector<Sequence>& seeds, uint32_t seed) {
  std::ranges::sort(seeds, {},
                    [&](const Sequence& each) { return base::mix_hash(seed, hash_of(each)); });
  std::set<uint32_t> called;
  std::vector<Sequence> first;
  std::vector<Sequence> rest;
  for (Sequence& each : seeds) {
    const auto added = std::ranges::count_if(
        each, [&](const Call& call) { return called.insert(call.operation).second; });
    (added > 0 ? first : rest).push_back(std::move(each));
  }
  seeds = std::move(first);
  std::ranges::move(rest, std::back_inserter(seeds));
}

std::vector<Sequence> processes_of(std::span<const Recording> recordings,
                                   const Interface& interface, const IsSecret& is_secret) {
  std::vector<Sequence> processes;
  for (const Recording& recording : recordings) {
    for (const CallLog& log : recording.logs) {
      processes.push_back(sequence_of(log, interface, is_secret));
    }
  }
  return processes;
}

void drop_obstructed_calls(Sequence& process, const Library& library) {
  std::vector<bool> is_doomed;
  std::ranges::transform(process, std::back_inserter(is_doomed), [&](const Call& each) {
    return !library.operation_of(each).obstacle.empty();
  });
  erase_calls(process, is_doomed);
}

template <typename Constant>
void merge_constants(const std::vector<Constant>& old, const std::vector<Constant>& now,
                     std::vector<Constant>& all, std::vector<Constant>& edited) {
  const std::set before(old.begin(), old.end());
  const std::set after(now.begin(), now.end());
  std::ranges::set_union(before, after, std::back_inserter(all));
  std::ranges::set_symmetric_difference(before, after, std::back_inserter(edited));
}

void require_callable_function(const Interface& interface) {
  auto functions = interface.operations | std::views::filter(is_public_function);
  if (functions.empty()) {
    throw base::Error("no public function can be called");
  }
  if (std::ranges::none_of(functions, &std::string::empty, &Operation::obstacle)) {
    throw base::Error("no public function can be called; {} cannot, since {}",
                      base::printable(functions.front().name),
                      base::printable(functions.front().obstacle));
  }
}

} // namespace

Subject::Subject(std::span<const Recording> recordings, const Settings& settings)
    : recordings_(recordings) {
  settings.progress("making calls of the public functions");
  find_common_interface(settings);
  std::vector<Sequence> processes = processes_of(recordings, interface_, settings.is_secret);
  usage_.emplace(interface_, processes);
  make_drivers();
  library_.emplace(Library{interface_, *stubs_, *usage_});
  for (Sequence& process : processes) {
    drop_obstructed_calls(process, *library_);
  }
  seeds_ = cut_into_seeds(processes);
  order_seeds(seeds_, settings.seed);
  start_runners();
  usage_.emplace(usage_->refined_by(replay_tests(processes)));
  collect_vocabulary(settings);
  make_explorers(settings);
}

void Subject::find_common_interface(const Settings& settings) {
  interface_ = find_interface(recordings_[0]);
  builds_.emplace_back(recordings_[0], interface_, settings.build);
  for (const Recording& recording : recordings_.subspan(1)) {
    const Interface other = find_interface(recording);
    builds_.emplace_back(recording, other, settings.build);
    keep_common(interface_, other);
  }
  add_variadic_shapes(interface_, recordings_[0]);
}

/// An operation that does not build may have been the only one to make what others need.
void Subject::make_drivers() {
  const auto takes_null = [&](size_t operation, size_t index) {
    return usage_->of(operation).parameters[index].takes_null;
  };
  find_obstacles(interface_, takes_null);
  std::vector<Build*> builds;
  std::ranges::transform(builds_, std::back_inserter(builds), [](Build& each) { return &each; });
  link_drivers(interface_, stubs_.emplace(interface_), builds);
  find_obstacles(interface_, takes_null);
  require_callable_function(interface_);
}

void Subject::start_runners() {
  for (size_t thread = 0; thread < base::thread_count(); ++thread) {
    for (const Build& build : builds_) {
      runners_.emplace_back(build.driver(), *library_);
    }
    runner(thread, 0).forbid_undefined(recordings_[0].blocks);
  }
}

void Subject::make_explorers(const Settings& settings) {
  const std::span<const Sequence> seeds = settings.is_blind ? std::span<const Sequence>() : seeds_;
  exploration_.emplace(*library_, grammar_.emplace(*library_, seeds), vocabulary_, seeds);
  exploration_->is_blind = settings.is_blind;
  for (size_t thread = 0; thread < base::thread_count(); ++thread) {
    explorers_.emplace_back(*exploration_, runner(thread, builds_.size() - 1),
                            builds_.size() > 1 ? &runner(thread, 0) : nullptr,
                            base::mix_hash(settings.seed, thread));
  }
}

std::vector<Replay> Subject::replay_tests(std::span<const Sequence> processes) {
  constexpr size_t most_replays = 40; // for one operation
  std::map<uint32_t, size_t> counts;
  std::vector<Replay> replays;
  for (const Sequence& test : prefixes_of(processes)) {
    std::set<uint32_t> instructive;
    for (const Call& call : test) {
      for (size_t i = 0; i < call.arguments.size(); ++i) {
        if (usage_->may_link(call.operation, i) || usage_->may_dispose(call.operation)) {
          instructive.insert(call.operation);
        }
      }
    }
    if (std::ranges::count_if(instructive,
                              [&](uint32_t each) { return ++counts[each] <= most_replays; }) > 0) {
      replays.push_back({test, runner(0, 0).run(test, {.limit = std::chrono::seconds(1),
                                                       .watches_writes = true})});
    }
  }
  return replays;
}

void Subject::collect_vocabulary(const Settings& settings) {
  std::set<std::string> texts;
  for (size_t i = 0; i < interface_.operations.size(); ++i) {
    for (size_t k = 0; const Value& parameter : interface_.operations[i].parameters) {
      for (const Argument& literal : usage_->of(i).parameters[k++].literals) {
        texts.insert(parameter.is_text || parameter.kind == Kind::string ? literal.bytes : "");
      }
    }
  }
  vocabulary_.texts.assign(texts.begin(), texts.end());
  const Runner& before = runner(0, 0);
  const Runner& after = runner(0, builds_.size() - 1);
  merge_constants(before.words(), after.words(), vocabulary_.words, vocabulary_.edit_words);
  merge_constants(before.numbers(), after.numbers(), vocabulary_.numbers, vocabulary_.edit_numbers);
  std::ranges::copy(settings.words, std::back_inserter(vocabulary_.edit_words));
}

Coverage Subject::reach() const {
  Coverage reach{.tried = exploration_->tried};
  // A function counts once, with all its instances and overloads.
  std::map<std::string, std::string> reasons;
  for (size_t i = 0; i < interface_.operations.size(); ++i) {
    if (const Operation& each = interface_.operations[i]; is_public_function(each)) {
      std::string& reason =
          reasons
              .emplace(each.name,
                       each.obstacle.empty() ? "no sequence made a valid call" : each.obstacle)
              .first->second;
      reason = exploration_->corpus.was_called(i) ? "" : reason;
    }
  }
  reach.functions = reasons.size();
  for (const auto& [name, reason] : reasons) {
    reason.empty() ? (void)++reach.called : (void)reach.uncalled[reason].insert(name);
  }
  std::map<uint64_t, bool> is_covered;
  const std::span<const uint64_t> hashes = runners_[builds_.size() - 1].block_hashes();
  for (size_t block = 0; block < hashes.size(); ++block) {
    if ((hashes[block] & abi::result_bit) == 0) {
      is_covered[hashes[block]] |= std::ranges::any_of(
          explorers_, [&](const Explorer& each) { return each.covered()[block]; });
    }
  }
  reach.blocks = is_covered.size();
  for (const auto& [hash, by_search] : is_covered) {
    const bool by_tests =
        recordings_.front().blocks.contains(hash) || recordings_.back().blocks.contains(hash);
    reach.blocks_of_tests += by_tests ? 1 : 0;
    reach.blocks_covered += by_tests || by_search ? 1 : 0;
  }
  return reach;
}

std::vector<std::string> Coverage::describe(bool is_verbose) const {
  constexpr size_t most_reasons = 3;
  std::vector<std::string> lines{
      fmt::format("{} called {} of {}; with the tests, they ran {} of {}, and the tests alone {}",
                  base::count_of(tried, "new sequence"), called,
                  base::count_of(functions, "public function"), base::with_commas(blocks_covered),
                  base::count_of(blocks, "block"), base::with_commas(blocks_of_tests))};
  std::vector<std::pair<std::string, std::set<std::string>>> groups(uncalled.begin(),
                                                                    uncalled.end());
  std::ranges::stable_sort(groups, std::greater(),
                           [](const auto& each) { return each.second.size(); });
  const auto list = [&](const std::set<std::string>& names) {
    return compare::list_of({names.begin(), names.end()}, ", ",
                            is_verbose ? SIZE_MAX : compare::line_width / 2);
  };
  std::set<std::string> others;
  for (auto& [reason, names] : groups) {
    if (is_verbose || lines.size() <= most_reasons) {
      lines.push_back(
          fmt::format("not called, since {}: {}", base::printable(reason), list(names)));
    } else {
      others.merge(names);
    }
  }
  if (!others.empty()) {
    lines.push_back(fmt::format("not called, for other reasons (--verbose): {}", list(others)));
  }
  return lines;
}

} // namespace tacit::api
