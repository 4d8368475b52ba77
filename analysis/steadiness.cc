#include "analysis/steadiness.h"

#include "base/text.h"

#include <numeric>

namespace tacit::analysis {

using namespace base;
using namespace spec;
using namespace trace;

void RunDigest::Entry::add(const PointPtr& from, const Block& block) {
  point = from;
  samples += block.samples();
  hashes.resize(block.columns.size());
  for (size_t i = 0; i < block.columns.size() && !spans_calls(point->kind); ++i) {
    const Variable& variable = point->variables[i];
    if (variable.kind != Kind::pointer && !variable.hidden && !variable.original) {
      hashes[i] += sum_of_hashes(block, i);
    }
  }
}

void Steadiness::add(const Run& run, RunDigest digest) {
  if (run.command.empty()) {
    return;
  }
  uint64_t key =
      hash_text(join(run.command, "\n") + "\n" + run.test + "\n" + run.input + run.build);
  for (const auto& [identity, entry] : digest.points) {
    key = mix_hash(mix_hash(key, identity), entry.samples);
  }
  add(key, {std::move(digest)});
}

void Steadiness::add(uint64_t key, Repeats more) {
  Repeats& repeats = repeats_[key];
  repeats.differing.merge(more.differing);
  if (repeats.first.points.empty()) {
    repeats.first = std::move(more.first);
    return;
  }
  for (const auto& [identity, entry] : more.first.points) {
    const std::vector<uint64_t>& known = repeats.first.points[identity].hashes;
    const Place place = heading_of(place_of(*entry.point));
    for (size_t i = 0; i < std::min(entry.hashes.size(), known.size()); ++i) {
      if (entry.hashes[i] != known[i]) {
        repeats.differing.insert({place, entry.point->variables[i].path});
      }
    }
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
