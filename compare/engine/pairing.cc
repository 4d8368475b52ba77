#include "compare/engine/pairing.h"

#include "base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace tacit::compare {
namespace {

std::string program_of(const SurveyedRun& each) {
  return each.run.command.empty()
             ? ""
             : std::filesystem::path(each.run.command[0]).filename().string() + "\n";
}

std::string arguments_of(const SurveyedRun& each) {
  const trace::Run& run = each.run;
  if (run.command.empty() || !run.test.empty()) {
    return run.test.empty() ? run.name : run.test;
  }
  return base::join({run.command.begin() + 1, run.command.end()}, "\n");
}

bool lacks_digest(const SurveyedRun& each) {
  return each.run.input.empty() || each.run.has_unseen_input();
}

/// Of a pipe, only what was read is known.
std::string input_of(const SurveyedRun& each) {
  return lacks_digest(each) ? fmt::format("\n{}", each.input.hash) : each.run.input;
}

/// One may have stopped reading sooner than the other.
bool may_have_same_input(const SurveyedRun& a, const SurveyedRun& b) {
  const auto [shorter, longer] =
      a.input.size < b.input.size ? std::pair(&a, &b) : std::pair(&b, &a);
  if (!lacks_digest(a) || !lacks_digest(b)) {
    return a.run.has_unseen_input() || b.run.has_unseen_input();
  }
  return !shorter->read_all_input && longer->first_input.starts_with(shorter->first_input);
}

std::string command_of(const SurveyedRun& each) {
  return program_of(each) + arguments_of(each);
}

/// A hash for each variable on entry to a function: of the command, its name and all its values.
std::vector<uint64_t> marks_of(const Survey& survey, const SurveyedRun& run) {
  const uint64_t command = base::hash_text(command_of(run));
  std::vector<uint64_t> marks;
  for (const trace::PointSums& sums : survey.sums_of(run)) {
    const uint64_t owner = base::hash_text(sums.point->owner, command);
    for (size_t i = 0; i < sums.columns.size() && sums.point->kind == trace::PointKind::entry;
         ++i) {
      marks.push_back(base::mix_hash(base::hash_text(sums.point->variables[i].path.text(), owner),
                                     sums.columns[i].unordered));
    }
  }
  return marks;
}

/// For each mark, the one run that has it, or null if there are several.
std::map<uint64_t, const SurveyedRun*> owners_of_marks(const Survey& survey) {
  std::map<uint64_t, const SurveyedRun*> owners;
  for (const SurveyedRun& run : survey.runs()) {
    for (const uint64_t mark :
         run.run.input.empty() ? std::vector<uint64_t>() : marks_of(survey, run)) {
      const SurveyedRun*& owner = owners.try_emplace(mark, &run).first->second;
      owner = owner == &run ? owner : nullptr;
    }
  }
  return owners;
}

} // namespace

std::string test_key(const SurveyedRun& run) {
  return command_of(run) + (run.run.test.empty() ? input_of(run) : "");
}

Pairing::Pairing(const Survey& first, const Survey& second) {
  for (const SurveyedRun& run : first.runs()) {
    only_first.push_back(&run);
  }
  for (const SurveyedRun& run : second.runs()) {
    only_second.push_back(&run);
  }
  pair_by_values(first, second);
  // Runs with one key may differ in what tacit cannot see, so the most alike go together.
  pair_by([](const SurveyedRun& run) {
    return fmt::format("{} {} {}", run.call_counts_hash, run.output.hash, test_key(run));
  });
  pair_by(test_key);
  pair_by(command_of, may_have_same_input);
}

void Pairing::pair_by_values(const Survey& first, const Survey& second) {
  const auto is_unseen = [](const SurveyedRun* each) {
    return each->run.has_unseen_input() && each->input.size == 0 && each->run.test.empty();
  };
  if (std::ranges::none_of(only_first, is_unseen) && std::ranges::none_of(only_second, is_unseen)) {
    return;
  }
  const auto earlier = owners_of_marks(first);
  std::map<Pair, size_t> shared;
  for (const auto& [mark, run] : owners_of_marks(second)) {
    if (const auto old = earlier.find(mark); run != nullptr && old != earlier.end() &&
                                             old->second != nullptr &&
                                             (is_unseen(run) || is_unseen(old->second))) {
      ++shared[{old->second, run}];
    }
  }
  std::vector<std::pair<Pair, size_t>> ranked(shared.begin(), shared.end());
  std::ranges::stable_sort(ranked, std::greater(), [&](const auto& each) {
    const auto [old, now] = each.first;
    return std::pair(each.second, old - first.runs().data() == now - second.runs().data());
  });
  std::set<const SurveyedRun*> paired;
  for (const auto& [pair, count] : ranked) {
    if (!paired.contains(pair.first) && !paired.contains(pair.second)) {
      paired.insert({pair.first, pair.second});
      pairs.push_back(pair);
    }
  }
  for (auto* runs : {&only_first, &only_second}) {
    std::erase_if(*runs, [&](const SurveyedRun* run) { return paired.contains(run); });
  }
}

void Pairing::ignore_programs() {
  pair_by([](const SurveyedRun& run) { return test_key(run).substr(program_of(run).size()); });
}

void Pairing::ignore_arguments(const std::function<bool(const SurveyedRun&)>& varies) {
  const Key key = [](const SurveyedRun& run) { return program_of(run) + run.run.test; };
  const Fits fits = [&](const SurveyedRun& first, const SurveyedRun& /*second*/) {
    return varies(first);
  };
  pair_by(
      [&](const SurveyedRun& run) {
        return fmt::format("{} {} {}", run.call_counts_hash, run.output.hash, key(run));
      },
      fits);
  pair_by(key, fits);
}

void Pairing::ignore_everything() {
  pair_by([](const SurveyedRun& /*run*/) { return ""; });
}

void Pairing::pair_by(const Key& key, const Fits& fits) {
  std::map<std::string, std::set<const SurveyedRun*>> waiting;
  for (const SurveyedRun* run : std::exchange(only_first, {})) {
    waiting[key(*run)].insert(run);
  }
  std::erase_if(only_second, [&](const SurveyedRun* second) {
    std::set<const SurveyedRun*>& alike = waiting[key(*second)];
    const auto found = std::ranges::find_if(
        alike, [&](const SurveyedRun* first) { return !fits || fits(*first, *second); });
    if (found == alike.end()) {
      return false;
    }
    pairs.emplace_back(alike.extract(found).value(), second);
    return true;
  });
  for (const auto& [text, runs] : waiting) {
    only_first.insert(only_first.end(), runs.begin(), runs.end());
  }
  std::ranges::sort(only_first);
  std::ranges::sort(pairs, {}, &Pair::second);
}

} // namespace tacit::compare
