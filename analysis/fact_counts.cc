#include "analysis/fact_counts.h"

#include "analysis/exit_counts.h"
#include "base/text.h"

#include <boost/unordered/unordered_flat_set.hpp>

#include <algorithm>

namespace tacit::analysis {

using namespace base;
using namespace trace;

namespace {

constexpr size_t level_count = 2 * no_value + 1;
constexpr size_t class_count = 128;
/// The start of a long text stands for it.
constexpr size_t max_characters = 256;

enum class Asked : uint8_t { level, change, pair, site };

/// Finding these takes longer than a short run's samples do, so it is done once for all runs.
std::span<const Reading> own_readings_of(const PointPtr& point) {
  static std::mutex mutex;
  static std::map<PointPtr, std::vector<Reading>> known;
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = known.try_emplace(point);
  if (is_new) {
    entry->second = readings_of(*point);
    std::erase_if(entry->second,
                  [](const Reading& each) { return each.is_given || each.variable().is_omitted; });
  }
  return entry->second;
}

void set_answer(boost::dynamic_bitset<>& answers, size_t count, size_t answer) {
  if (answers.empty()) {
    answers.resize(count);
  }
  answers.set(answer);
}

size_t index_of(Level level) {
  return static_cast<unsigned>(level + no_value);
}

Level level_at(size_t index) {
  return static_cast<Level>(index) - no_value;
}

size_t site_of(const Point& point, const Event& event) {
  return std::min<size_t>(event.site, point.sites.size());
}

} // namespace

void RunFacts::add_values(const Block& block, OfReading& seen) {
  const Reading& reading = seen.reading;
  const Column& column = block.columns[reading.column];
  for (size_t row = 0; row < block.rows(); ++row) {
    set_answer(seen.levels, level_count, index_of(reading.level(block, row)));
    if (const Level change = reading.change(block, row); change != no_value) {
      seen.changes.resize(reading.point->sites.size() + 1);
      set_answer(seen.changes[site_of(*reading.point, block.events[row])], level_count,
                 index_of(change));
    }
    if (reading.variable().shape != Shape::text || column.presence[row] != Presence::present) {
      continue;
    }
    const std::span<const int64_t> text = column.sequence(row);
    size_t earlier = 0;
    for (size_t i = 0; i <= text.size() && i < max_characters; ++i) {
      const size_t later = i == text.size() ? 0 : static_cast<uint8_t>(class_of(text[i]));
      set_answer(seen.pairs, class_count * class_count, earlier * class_count + later);
      earlier = later;
    }
  }
}

void RunFacts::add(const PointPtr& point, const Block& block) {
  if (!is_in_function(point->kind) && point->kind != PointKind::table) {
    return;
  }
  std::unique_lock lock(mutex_);
  const auto [entry, is_new] = points_.try_emplace(point->identity, OfPoint{point});
  lock.unlock();
  OfPoint& seen = entry->second;
  if (is_new) {
    const std::span<const Reading> readings = own_readings_of(point);
    seen.readings.reserve(readings.size());
    std::ranges::for_each(readings, [&](const Reading& each) { seen.readings.push_back({each}); });
  }
  for (OfReading& each : seen.readings) {
    add_values(block, each);
  }
  for (size_t row = 0; point->sites.size() > 1 && row < block.rows(); ++row) {
    set_answer(seen.sites, point->sites.size() + 1, site_of(*point, block.events[row]));
  }
}

void RunFacts::for_each(
    const Run& run,
    const std::function<void(Fact, const Point&, const DescribeFact&)>& visit) const {
  if (run.sampling != 1 || !run.incomplete.empty()) {
    return;
  }
  for (const auto& [identity, seen] : points_) {
    const Point& point = *seen.point;
    const uint64_t place = hash_text(point.owner + point.label, static_cast<uint64_t>(point.kind));
    const auto question_on = [&](Asked asked, uint64_t subject) {
      return mix_hash(place + static_cast<uint64_t>(asked), subject);
    };
    const auto visit_answers = [&](uint64_t question, const Answers& answers, const auto& words) {
      for (size_t i = answers.find_first(); i != Answers::npos; i = answers.find_next(i)) {
        visit({question, mix_hash(question, i)}, point, [&words, i] { return words(i); });
      }
    };
    std::vector<std::string> exits(point.sites.size() + 1);
    for (size_t i = seen.sites.find_first(); i != Answers::npos; i = seen.sites.find_next(i)) {
      exits[i] = name_of_exit(point, i);
      const uint64_t question = question_on(Asked::site, 0);
      visit({question, hash_text(exits[i], question)}, point, [&] { return exits[i]; });
    }
    for (const auto& [reading, levels, changes, pairs] : seen.readings) {
      visit_answers(question_on(Asked::level, reading.hash), levels,
                    [&](size_t i) { return reading.has(level_at(i), in_words(level_at(i))); });
      for (size_t site = 0; site < changes.size(); ++site) {
        const std::string& exit = exits[site];
        visit_answers(question_on(Asked::change, hash_text(exit, reading.hash)), changes[site],
                      [&](size_t i) {
                        return reading.changes(level_at(i), in_words(level_at(i))) +
                               (exit.empty() ? "" : " when " + exit);
                      });
      }
      visit_answers(question_on(Asked::pair, reading.hash), pairs, [&](size_t i) {
        return reading.has_pair(static_cast<char>(i / class_count),
                                static_cast<char>(i % class_count));
      });
    }
  }
}

std::vector<uint64_t> FactCounts::keys_of(const RunFacts& facts, const Run& run) {
  boost::unordered_flat_set<uint64_t> keys;
  facts.for_each(run, [&](Fact fact, const Point& /*point*/, const DescribeFact& /*describe*/) {
    keys.insert({fact.question, fact.answer});
  });
  return {keys.begin(), keys.end()};
}

void FactCounts::add(std::span<const uint64_t> keys) {
  for (const uint64_t key : keys) {
    ++runs_[key];
  }
}

uint32_t FactCounts::runs_with(uint64_t key) const {
  const auto found = runs_.find(key);
  return found == runs_.end() ? 0 : found->second;
}

void FactCounts::write(ByteWriter& out) const {
  out.each(std::map<uint64_t, uint32_t>(runs_.begin(), runs_.end()), [&](const auto& each) {
    out.fixed(each.first);
    out.varint(each.second);
  });
}

void FactCounts::read(ByteReader& in) {
  in.each([&] {
    const auto key = in.fixed<uint64_t>();
    runs_[key] = static_cast<uint32_t>(in.varint());
  });
}

} // namespace tacit::analysis
