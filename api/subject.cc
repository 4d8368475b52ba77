#include "api/subject.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"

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

std::string list_some(const std::set<std::string>& names, bool is_verbose) {
  constexpr size_t shown = 3;
  const size_t count = is_verbose || names.size() <= shown + 1 ? names.size() : shown;
  return base::printable(base::join(
             {names.begin(), std::next(names.begin(), static_cast<ptrdiff_t>(count))}, ", ")) +
         (count < names.size() ? fmt::format(" and {} more", names.size() - count) : "");
}

} // namespace

Subject::Subject(std::span<const Recording> recordings, const Settings& settings)
    : recordings_(recordings) {
  settings.progress("making calls of the public functions");
  interface_ = find_interface(recordings[0]);
  builds_.emplace_back(recordings[0], interface_, settings.build);
  for (const Recording& recording : recordings.subspan(1)) {
    const Interface other = find_interface(recording);
    builds_.emplace_back(recording, other, settings.build);
    keep_common(interface_, other);
  }
  std::vector<Sequence> processes;
  for (const Recording& recording : recordings) {
    for (const CallLog& log : recording.logs) {
      processes.push_back(sequence_of(log, interface_, settings.is_secret));
    }
  }
  const Usage& usage = usage_.emplace(interface_, processes);
  const auto takes_null = [&](size_t operation, size_t index) {
    return usage.of(operation).parameters[index].takes_null;
  };
  find_obstacles(interface_, takes_null);
  std::vector<Build*> builds;
  std::ranges::transform(builds_, std::back_inserter(builds), [](Build& each) { return &each; });
  link_drivers(interface_, stubs_.emplace(interface_), builds);
  find_obstacles(interface_, takes_null);
  if (std::ranges::none_of(interface_.operations, [](const Operation& each) {
        return is_public_function(each) && each.obstacle.empty();
      })) {
    const auto first = std::ranges::find_if(interface_.operations, is_public_function);
    throw base::Error(
        "no public function can be called{}",
        first == interface_.operations.end()
            ? ""
            : base::printable(fmt::format("; {} cannot, since {}", first->name, first->obstacle)));
  }
  library_.emplace(Library{interface_, *stubs_, usage});
  for (Sequence& process : processes) {
    std::vector<bool> is_doomed;
    std::ranges::transform(process, std::back_inserter(is_doomed), [&](const Call& each) {
      return !library_->operation_of(each).obstacle.empty();
    });
    erase_calls(process, is_doomed);
  }
  seeds_ = cut_into_seeds(processes);
  order_seeds(seeds_, settings.seed);

  for (size_t i = 0; i < base::thread_count() * builds_.size(); ++i) {
    runners_.emplace_back(builds_[i % builds_.size()].driver(), *library_);
  }
  for (size_t thread = 0; thread < base::thread_count(); ++thread) {
    runner(thread, 0).forbid_undefined(recordings[0].blocks);
  }
  replay_tests(processes);
  collect_vocabulary();
  std::ranges::copy(settings.words, std::back_inserter(vocabulary_.edit_words));
  const std::span<const Sequence> seeds = settings.is_blind ? std::span<const Sequence>() : seeds_;
  exploration_.emplace(*library_, grammar_.emplace(*library_, seeds), vocabulary_, seeds);
  exploration_->is_blind = settings.is_blind;
  for (size_t thread = 0; thread < base::thread_count(); ++thread) {
    explorers_.emplace_back(*exploration_, runner(thread, builds_.size() - 1),
                            builds_.size() > 1 ? &runner(thread, 0) : nullptr,
                            base::mix_hash(settings.seed, thread));
  }
}

void Subject::replay_tests(std::span<const Sequence> processes) {
  constexpr size_t most_replays = 40; // for one operation
  std::map<uint32_t, size_t> replays;
  for (const Sequence& test : beginnings_of(processes)) {
    std::set<uint32_t> instructive;
    for (const Call& call : test) {
      for (size_t i = 0; i < call.arguments.size(); ++i) {
        if (usage_->may_link(call.operation, i) || usage_->may_dispose(call.operation)) {
          instructive.insert(call.operation);
        }
      }
    }
    if (std::ranges::count_if(instructive,
                              [&](uint32_t each) { return ++replays[each] <= most_replays; }) > 0) {
      usage_->learn(test, runner(0, 0).run(test));
    }
  }
  usage_->end_learning();
}

void Subject::collect_vocabulary() {
  std::set<std::string> texts;
  for (size_t i = 0; i < interface_.operations.size(); ++i) {
    for (size_t k = 0; const Value& parameter : interface_.operations[i].parameters) {
      for (const Argument& literal : usage_->of(i).parameters[k++].literals) {
        texts.insert(parameter.is_text || parameter.kind == Kind::string ? literal.bytes : "");
      }
    }
  }
  vocabulary_.texts.assign(texts.begin(), texts.end());
  const std::set<std::string> before = runner(0, 0).words();
  const std::set<std::string> after = runner(0, builds_.size() - 1).words();
  std::ranges::set_union(before, after, std::back_inserter(vocabulary_.words));
  std::ranges::set_symmetric_difference(before, after, std::back_inserter(vocabulary_.edit_words));
}

Reach Subject::reach() const {
  Reach reach{.tried = exploration_->tried};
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

std::vector<std::string> Reach::describe(bool is_verbose) const {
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
  std::set<std::string> others;
  for (auto& [reason, names] : groups) {
    if (is_verbose || lines.size() <= most_reasons) {
      lines.push_back(fmt::format("not called, since {}: {}", base::printable(reason),
                                  list_some(names, is_verbose)));
    } else {
      others.merge(names);
    }
  }
  if (!others.empty()) {
    lines.push_back(fmt::format("not called, for other reasons (--verbose): {}",
                                list_some(others, is_verbose)));
  }
  return lines;
}

} // namespace tacit::api
