#include "inference/evidence/evidence.h"

#include "analysis/call_order.h"
#include "analysis/relations.h"
#include "base/text.h"
#include "inference/evidence/packed_rows.h"
#include "trace/model/title.h"

#include <algorithm>

namespace tacit::inference {

using namespace analysis;
using namespace base;
using namespace spec;
using namespace trace;

namespace {

constexpr size_t max_rows_in_run = 2048;
constexpr size_t max_rows = 24'000;
constexpr size_t max_bytes = size_t{48} << 20U;

void store(Variant& variant, uint64_t run, const KeptRows& kept) {
  const auto [place, is_first] = variant.visits.try_emplace(run);
  Variant::Visit& visit = place->second;
  // Equal runs can have other witnesses, if their threads took turns differently.
  if (!is_first && (!kept.is_thinned || variant.kept_in(visit).rows <= kept.rows)) {
    return;
  }
  visit = {{}, kept.samples, kept.is_thinned};
  visit.rows.reserve(kept.rows.size());
  for (const auto& [row, count] : kept.rows) {
    visit.rows.emplace_back(variant.rows.add(row), count);
  }
}

const std::string& path_for(const std::string& file,
                            const std::map<std::string, std::string>& moved) {
  const auto found = moved.find(file);
  return found == moved.end() ? file : found->second;
}

void thin_every_run(Variant& variant) {
  Variant thinned;
  for (const auto& [run, visit] : variant.visits) {
    KeptRows kept = variant.kept_in(visit);
    thin(*variant.points.begin(), kept);
    store(thinned, run, kept);
  }
  variant.rows = std::move(thinned.rows);
  variant.visits = std::move(thinned.visits);
  variant.is_crowded = true;
}

} // namespace

KeptRows Variant::kept_in(const Visit& visit) const {
  KeptRows kept{{}, visit.samples, visit.is_thinned};
  for (const auto& [number, count] : visit.rows) {
    kept.rows.emplace_back(rows[number], count);
  }
  return kept;
}

class Evidence::Reader : public RunConsumer {
public:
  explicit Reader(Evidence& evidence) : evidence_(evidence) {}

  [[nodiscard]] Delivery delivery() const override { return Delivery::weighted; }

  [[nodiscard]] size_t calls_in_full(const Point& exit) const override {
    return relations_.calls_wanted(exit);
  }

  const std::vector<size_t>* columns_read(const PointPtr& point) override {
    const std::optional<Projection>& part = evidence_.projection_of(point);
    return part && part->columns.size() < point->variables.size() ? &part->columns : nullptr;
  }

  void add(const PointPtr& point, const Block& block) override {
    exits_.add(point, block);
    const std::optional<Projection>& part = evidence_.projection_of(point);
    // Points that differ only in their spares become one, and may come from two threads at once.
    const std::scoped_lock lock(
        point_mutexes_[(part ? part->point : point)->identity % point_mutexes_.size()]);
    if (!part) {
      coverage_.add(*point, block);
    } else if (part->columns.size() == point->variables.size()) {
      keep(part->point, block);
    } else if (!part->columns.empty() || !is_shared(point->kind)) {
      keep(part->point, part->of(block));
    }
  }

  void keep(const PointPtr& point, const Block& block) {
    std::unique_lock lock(mutex_);
    auto& [keeper, points] =
        kept_
            .try_emplace(point->identity, RowKeeper(point, max_rows_in_run * evidence_.scale_),
                         std::set<PointPtr>())
            .first->second;
    PointSums& sums = digest_[point->identity];
    lock.unlock();
    keeper.add(block);
    points.insert(point);
    add_to_digest(point, block, sums);
    coverage_.add(*point, block);
    facts_.add(point, block);
    orders_.add(*point, block);
    relations_.add(point, block);
  }

  std::vector<ObjectWatcher*> watchers(const Point& entry, const ObjectUse& use) override {
    return {&orders_.watcher_for(entry, use)};
  }

  void finish(const Run& run) override {
    orders_.finish(run, *this);
    relations_.finish(*this);
    std::vector<KeptRows> rows;
    uint64_t hash = 0;
    for (auto& [identity, entry] : kept_) {
      rows.push_back(entry.first.finish());
      // The identity is not used, because it depends on where the program was built.
      const Point& point = **entry.second.begin();
      hash += mix_hash(hash_text(point.owner + point.label, static_cast<uint64_t>(point.kind)),
                       entry.first.hash());
    }
    const ExitCounts exits = exits_.finish(run);
    const std::vector<uint64_t> facts = FactCounts::keys_of(facts_, run);
    std::unique_lock lock(evidence_.mutex_);
    ++evidence_.runs_read_;
    evidence_.exits_.add(exits);
    evidence_.facts_.add(facts);
    evidence_.coverage_.merge(coverage_.finish(run));
    evidence_.builds_.add(run);
    for (const Listed& listed : run.catalogue) {
      if (listed.is(Listing::literals)) {
        evidence_.literals_.add_encoded(listed.file);
      }
    }
    const std::string title = title_of(run);
    std::string& name = evidence_.names_.try_emplace(hash, title).first->second;
    name = std::min(name, title);
    if (run.crashed() || run.was_killed() || !run.incomplete.empty() || !run.unreturned.empty()) {
      evidence_.unusual_.push_back(run);
    }
    evidence_.steadiness_.add(run, std::move(digest_));
    evidence_.sampling_ = std::max(evidence_.sampling_, run.sampling);
    if (kept_.empty() ||
        (++evidence_.hashes_[hash] > 1 && std::ranges::none_of(rows, &KeptRows::is_thinned))) {
      return;
    }
    lock.unlock();
    auto next = rows.begin();
    for (const auto& [identity, entry] : kept_) {
      evidence_.add(entry.second, hash, std::move(*next++));
    }
  }

private:
  Evidence& evidence_;
  std::map<uint64_t, std::pair<RowKeeper, std::set<PointPtr>>> kept_;
  RunDigest digest_;
  RunCoverage coverage_;
  ExitCounter exits_;
  RunFacts facts_;
  CallOrders orders_;
  Relations relations_{/*with_examples=*/false};
  std::mutex mutex_;
  std::array<std::mutex, 64> point_mutexes_;
};

const std::optional<Projection>& Evidence::projection_of(const PointPtr& point) {
  const std::scoped_lock lock(projections_mutex_);
  const auto [entry, is_new] = projections_.try_emplace(point);
  if (is_new && focus_.has(*point)) {
    entry->second = focus_.narrow(point, keeps_all_);
  }
  return entry->second;
}

MakeConsumer Evidence::consumer() {
  return [this] { return std::make_unique<Reader>(*this); };
}

void Evidence::add(const std::set<PointPtr>& points, uint64_t run, KeptRows kept, bool is_crowded) {
  std::unique_lock lock(mutex_);
  Variant& variant = variants_[(*points.begin())->identity];
  lock = std::unique_lock(variant.mutex);
  variant.points.insert(points.begin(), points.end());
  if (variant.is_crowded) {
    lock.unlock();
    thin(*points.begin(), kept);
    lock.lock();
  }
  store(variant, run, kept);
  if (!variant.is_crowded && (is_crowded || variant.rows.size() > max_rows * scale_ ||
                              variant.rows.bytes() > max_bytes * scale_)) {
    thin_every_run(variant);
  }
}

std::map<Place, std::vector<const Variant*>> Evidence::places() const {
  std::map<Place, std::vector<const Variant*>> all;
  const std::map<std::string, std::string> moved = builds_.moved_files();
  for (const auto& [identity, variant] : variants_) {
    Place place = place_of(**variant.points.begin());
    place.file = path_for(place.file, moved);
    all[place].push_back(&variant);
  }
  return all;
}

Coverage Evidence::coverage() const {
  const std::map<std::string, std::string> moved = builds_.moved_files();
  Coverage combined{.programs = coverage_.programs};
  for (const auto& [key, function] : coverage_.functions) {
    combined.merge({.functions = {{{path_for(key.first, moved), key.second}, function}}});
  }
  for (const std::string& file : coverage_.type_files) {
    combined.type_files.insert(path_for(file, moved));
  }
  return combined;
}

std::string Evidence::name_of_run(uint64_t hash) const {
  const auto found = names_.find(hash);
  return found == names_.end() ? "" : found->second;
}

void Evidence::replay(RunConsumer& consumer) const {
  for (const auto& [identity, variant] : variants_) {
    RowUnpacker unpacker(**variant.points.begin());
    for (const std::string_view row : variant.rows.all()) {
      unpacker.add(row);
    }
    consumer.add(*variant.points.begin(), unpacker.take());
  }
  consumer.finish({.name = "of a summary"});
}

std::vector<Run> Evidence::unusual_runs() const {
  std::vector<Run> runs = unusual_;
  std::ranges::sort(runs, {}, &Run::position);
  return runs;
}

} // namespace tacit::inference
