#include "inference/evidence/samples.h"

#include "inference/evidence/packed_rows.h"

#include <algorithm>
#include <cassert>
#include <numeric>

namespace tacit::inference {

using namespace trace;

namespace {

constexpr size_t max_variables = 1200;

using Columns = std::vector<std::optional<size_t>>;

/// Adds the variant's variables and sites to the point, and returns where each variable went.
Columns merge_into(Point& point, const Point& variant) {
  Columns columns;
  for (const Variable& variable : variant.variables) {
    std::optional<size_t> column = point.find(variable.path, variable.original);
    if (!column && point.variables.size() < max_variables) {
      column = point.variables.size();
      point.variables.push_back(variable);
    }
    if (column) {
      Variable& merged = point.variables[*column];
      // Two files may have different things of one name.
      const bool is_alike = are_alike(merged, variable);
      merged.hidden = merged.hidden || !is_alike;
      merged.bits = std::max(merged.bits, variable.bits);
      merged.touches |= variable.touches;
      merged.is_spare = merged.is_spare && variable.is_spare;
      merged.fixed_size = merged.fixed_size == variable.fixed_size ? merged.fixed_size : -1;
      merged.length = merged.length == variable.length ? merged.length : Path();
      std::erase_if(merged.enumerators, [&](const Enumerator& each) {
        return std::ranges::count(variable.enumerators, each) == 0;
      });
      column = is_alike ? column : std::nullopt;
    }
    columns.push_back(column);
  }
  for (const ReturnSite& site : variant.sites) {
    if (std::ranges::find(point.sites, site.text, &ReturnSite::text) == point.sites.end()) {
      point.sites.push_back(site);
    }
  }
  return columns;
}

/// Two variables meet if they do in any function. A sequence's size has a group of its own.
void merge_groups(Point& point, std::span<const Variant* const> variants,
                  std::span<const Columns> columns) {
  std::vector<size_t> parents(2 * point.variables.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root = [&](size_t node) {
    while (parents[node] != node) {
      node = parents[node] = parents[parents[node]];
    }
    return node;
  };
  for (size_t v = 0; v < variants.size(); ++v) {
    for (const PointPtr& each : variants[v]->points) {
      std::map<int, size_t> first;
      for (size_t i = 0; i < 2 * columns[v].size(); ++i) {
        const int group =
            i % 2 == 0 ? each->variables[i / 2].group : each->variables[i / 2].size_group;
        if (const std::optional<size_t> column = columns[v][i / 2]; column && group != any_group) {
          const size_t node = 2 * *column + i % 2;
          const auto [low, high] =
              std::minmax({root(node), root(first.try_emplace(group, node).first->second)});
          parents[high] = low;
        }
      }
    }
  }
  for (size_t i = 0; i < parents.size(); ++i) {
    int& group = i % 2 == 0 ? point.variables[i / 2].group : point.variables[i / 2].size_group;
    group = group == any_group ? any_group : static_cast<int>(root(i));
  }
}

std::string names_of(const Variant* variant) {
  std::string names;
  for (const Variable& variable : (*variant->points.begin())->variables) {
    names += variable.path.text() + "\n";
  }
  return names;
}

class Gatherer {
public:
  Gatherer(Samples& samples, const Runs& runs)
      : samples_(samples), runs_(runs), unpacker_(*samples.point) {}

  void add(const Variant& variant, const Columns& columns) {
    const Point& from = **variant.points.begin();
    const RowTable& rows = variant.rows;
    // Sorting makes the block the same in whatever order the runs were read.
    std::vector<bool> is_used(rows.size());
    std::vector<uint32_t> order;
    for (const auto& [hash, visit] : variant.visits) {
      for (const auto& [number, count] : visit.rows) {
        if (!is_used[number]) {
          order.push_back(number);
        }
        is_used[number] = true;
      }
    }
    std::ranges::sort(order, [&](uint32_t a, uint32_t b) { return rows[a] < rows[b]; });
    std::vector<uint32_t> places(rows.size());
    for (const uint32_t number : order) {
      places[number] = static_cast<uint32_t>(samples_.counts.size());
      samples_.counts.push_back(0);
      unpacker_.add(rows[number], from, columns);
      origins_.push_back(&from);
    }
    samples_.only_fold.resize(samples_.counts.size());
    for (const auto& [hash, visit] : variant.visits) {
      const auto run = static_cast<uint32_t>(
          std::ranges::lower_bound(runs_, std::pair(hash, uint64_t{0})) - runs_.begin());
      assert(run < runs_.size() && runs_[run].first == hash &&
             "the runs are sorted, and include each that has rows");
      const uint64_t repeats = runs_[run].second;
      Samples::Visit& merged = visits_[run];
      merged.run = run;
      merged.unkept += repeats * visit.samples;
      for (const auto& [number, count] : visit.rows) {
        const uint32_t row = merged.rows.emplace_back(places[number]);
        const bool is_alone = samples_.counts[row] == 0 || samples_.only_fold[row] == fold_of(run);
        samples_.only_fold[row] = static_cast<uint8_t>(is_alone ? fold_of(run) : no_fold);
        samples_.counts[row] += repeats * count;
        merged.unkept -= repeats * count;
      }
      samples_.retention = visit.is_thinned ? Retention::thinned : samples_.retention;
    }
  }

  void finish() {
    samples_.block = unpacker_.take();
    for (auto& [run, visit] : visits_) {
      samples_.visits.push_back(std::move(visit));
    }
    const Point& point = *samples_.point;
    if (const std::optional<size_t> column = point.site_column()) {
      std::vector<int64_t>& sites = samples_.block.columns[*column].values;
      for (size_t row = 0; row < sites.size(); ++row) {
        if (const auto site = static_cast<size_t>(sites[row]); site < origins_[row]->sites.size()) {
          sites[row] =
              std::ranges::find(point.sites, origins_[row]->sites[site].text, &ReturnSite::text) -
              point.sites.begin();
        }
      }
    }
  }

private:
  Samples& samples_;
  const Runs& runs_;
  RowUnpacker unpacker_;
  std::vector<const Point*> origins_;
  std::map<uint32_t, Samples::Visit> visits_;
};

} // namespace

Samples gather(std::span<const Variant* const> unordered, const Runs& runs) {
  std::vector<const Variant*> variants(unordered.begin(), unordered.end());
  std::ranges::stable_sort(variants, {}, names_of);
  Point point = **variants[0]->points.begin();
  point.variables.clear();
  std::vector<Columns> columns;
  columns.reserve(variants.size());
  for (const Variant* variant : variants) {
    columns.push_back(merge_into(point, **variant->points.begin()));
  }
  merge_groups(point, variants, columns);
  Samples samples{.point = share(std::move(point))};
  Gatherer gatherer(samples, runs);
  for (size_t i = 0; i < variants.size(); ++i) {
    gatherer.add(*variants[i], columns[i]);
  }
  gatherer.finish();
  if (samples.retention == Retention::thinned && variants.size() > 1) {
    samples.retention = Retention::mixed;
  }
  return samples;
}

} // namespace tacit::inference
