#include "analysis/exit_counts.h"

#include "base/error.h"
#include "base/text.h"

#include <algorithm>

namespace tacit::analysis {

using namespace base;
using namespace trace;

std::string name_of_exit(const Point& exit, size_t site) {
  const std::string_view function = function_name(exit.owner);
  if (exit.sites.size() < 2 || site >= exit.sites.size()) {
    return fmt::format("{} returned", function);
  }
  const std::string& text = exit.sites[site].text;
  const auto earlier =
      std::ranges::count(std::span(exit.sites).first(site), text, &ReturnSite::text);
  return fmt::format("{} left by {}{}", function, text,
                     earlier == 0 ? "" : fmt::format(" (no. {})", earlier + 1));
}

void ExitCounter::add(const PointPtr& point, const Block& block) {
  if (point->kind != PointKind::exit) {
    return;
  }
  const std::scoped_lock lock(mutex_);
  std::vector<uint64_t>& counts = by_site_[point];
  counts.resize(point->sites.size() + 1);
  for (size_t row = 0; row < block.rows(); ++row) {
    counts[std::min<size_t>(block.events[row].site, point->sites.size())] += block.weight(row);
  }
}

ExitCounts ExitCounter::finish(const Run& run) const {
  ExitCounts all;
  if (run.sampling != 1 || !run.incomplete.empty()) {
    return all;
  }
  for (const auto& [point, counts] : by_site_) {
    for (size_t site = 0; site < counts.size(); ++site) {
      if (counts[site] > 0) {
        all[name_of_exit(*point, site)] += counts[site];
      }
    }
  }
  return all;
}

void ExitTable::add(const ExitCounts& run) {
  uint64_t hash = 0;
  for (const auto& [name, count] : run) {
    hash = mix_hash(hash_text(name, hash), count);
  }
  const bool is_left_out = runs_.size() == max_runs && hash > runs_.rbegin()->first;
  if (run.empty() || is_left_out || runs_.contains(hash)) {
    return;
  }
  Row& row = runs_[hash];
  for (const auto& [name, count] : run) {
    row.emplace_back(numbers_.try_emplace(name, numbers_.size()).first->second, count);
  }
  if (runs_.size() > max_runs) {
    runs_.erase(std::prev(runs_.end()));
  }
}

std::map<std::string, std::vector<uint64_t>> ExitTable::columns() const {
  std::vector<std::vector<uint64_t>> by_number(numbers_.size());
  for (size_t run = 0; const auto& [hash, row] : runs_) {
    for (const auto& [number, count] : row) {
      by_number[number].resize(runs_.size());
      by_number[number][run] = count;
    }
    ++run;
  }
  std::map<std::string, std::vector<uint64_t>> named;
  for (const auto& [name, number] : numbers_) {
    if (!by_number[number].empty()) {
      named[name] = std::move(by_number[number]);
    }
  }
  return named;
}

void ExitTable::write(ByteWriter& out) const {
  out.varint(runs_.size());
  out.each(columns(), [&](const auto& column) {
    out.sized(column.first);
    std::ranges::for_each(column.second, [&](uint64_t count) { out.varint(count); });
  });
}

void ExitTable::read(ByteReader& in) {
  const uint64_t runs = in.varint();
  if (runs > max_runs) {
    throw Error("it has the counts of too many runs");
  }
  in.each([&] {
    const uint32_t number =
        numbers_.try_emplace(std::string(in.sized()), numbers_.size()).first->second;
    for (uint64_t run = 0; run < runs; ++run) {
      if (const uint64_t count = in.varint(); count > 0) {
        runs_[run].emplace_back(number, count);
      }
    }
  });
}

} // namespace tacit::analysis
