#include "analysis/steadiness.h"

#include "base/text.h"

#include <algorithm>

namespace tacit::analysis {

using namespace base;
using namespace spec;
using namespace trace;

void add_to_digest(const PointPtr& point, const Block& block, PointSums& sums) {
  sums.point = point;
  sums.samples += block.samples();
  sums.columns.resize(block.columns.size());
  for (size_t i = 0; i < block.columns.size() && !spans_calls(point->kind); ++i) {
    const Variable& variable = point->variables[i];
    if (variable.kind != Kind::pointer && !variable.hidden && !variable.original) {
      sums.columns[i].unordered += sum_of_hashes(block, i);
    }
  }
}

std::vector<PointVariable> unsteady_between(const RunDigest& run, const RunDigest& repeat,
                                            bool has_order) {
  std::vector<PointVariable> unsteady;
  std::vector<PointVariable> reordered;
  std::set<std::string_view> unsteady_functions;
  for (const auto& [identity, sums] : run) {
    const auto again = repeat.find(identity);
    for (size_t i = 0; i < sums.columns.size(); ++i) {
      const Sum other = again == repeat.end() ? Sum() : again->second.columns.at(i);
      const PointVariable variable{sums.point.get(), &sums.point->variables[i]};
      if (sums.columns[i].unordered != other.unordered) {
        unsteady.push_back(variable);
        unsteady_functions.insert(sums.point->owner);
      } else if (has_order && sums.columns[i].ordered != other.ordered) {
        reordered.push_back(variable);
      }
    }
  }
  std::ranges::copy_if(reordered, std::back_inserter(unsteady), [&](const PointVariable& each) {
    return unsteady_functions.contains(each.point->owner);
  });
  return unsteady;
}

void Steadiness::add(const Run& run, RunDigest digest) {
  if (run.command.empty()) {
    return;
  }
  uint64_t key =
      hash_text(join(run.command, "\n") + "\n" + run.test + "\n" + run.input + run.build);
  for (const auto& [identity, entry] : digest) {
    key = mix_hash(mix_hash(key, identity), entry.samples);
  }
  add(key, {std::move(digest)});
}

void Steadiness::add(uint64_t key, Repeats more) {
  Repeats& repeats = repeats_[key];
  repeats.differing.merge(more.differing);
  if (repeats.first.empty()) {
    repeats.first = std::move(more.first);
    return;
  }
  // A summary may lack some of the points of its first run.
  std::erase_if(more.first, [&](const auto& each) { return !repeats.first.contains(each.first); });
  for (const auto& [point, variable] :
       unsteady_between(more.first, repeats.first, /*has_order=*/false)) {
    repeats.differing.insert({heading_of(place_of(*point)), variable->path});
  }
}

std::vector<Unsteady> Steadiness::unsteady() const {
  std::set<Unsteady> all;
  for (const auto& [key, repeats] : repeats_) {
    all.insert(repeats.differing.begin(), repeats.differing.end());
  }
  return {all.begin(), all.end()};
}

} // namespace tacit::analysis
