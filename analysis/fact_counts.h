// How many runs showed each simple fact: a variable's level, its change, two neighbours in a text,
// or a way out of a function. The profile keeps these counts, so that `tacit runs` can tell which
// facts have become more common. They take a few steps for each value, and so can be found while
// learning, unlike the facts about pairs in triage/facts.h.
#pragma once

#include "analysis/readings.h"
#include "base/byte_reader.h"
#include "base/byte_writer.h"
#include "trace/model/run.h"

#include <functional>
#include <map>
#include <mutex>

#include <boost/dynamic_bitset.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

namespace tacit::analysis {

/// One answer to a question that is asked of every sample of a point. Both are hashes of names, so
/// they outlast most edits.
struct Fact {
  uint64_t question;
  uint64_t answer;
};

/// Gives a fact in words. It is valid only during the call that it is passed to.
using DescribeFact = std::function<std::string()>;

/// The facts of one run. Several threads may add to it at once, for different points.
class RunFacts {
public:
  void add(const trace::PointPtr& point, const trace::Block& block);
  /// Visits nothing unless every call was recorded. A fact may come more than once.
  void
  for_each(const trace::Run& run,
           const std::function<void(Fact, const trace::Point&, const DescribeFact&)>& visit) const;

private:
  using Answers = boost::dynamic_bitset<>;
  struct OfReading {
    Reading reading;
    Answers levels;
    std::vector<Answers> changes; ///< by return site
    Answers pairs;
  };
  struct OfPoint {
    trace::PointPtr point;
    std::vector<OfReading> readings;
    Answers sites;
  };

  static void add_values(const trace::Block& block, OfReading& seen);

  std::mutex mutex_;
  std::map<uint64_t, OfPoint> points_; ///< by identity
};

/// For each question, the runs that were asked it, and for each answer, those that gave it.
class FactCounts {
public:
  /// The hashes of one run's questions and answers, each once.
  static std::vector<uint64_t> keys_of(const RunFacts& facts, const trace::Run& run);

  void add(std::span<const uint64_t> keys);
  [[nodiscard]] uint32_t runs_with(uint64_t key) const;

  void write(base::ByteWriter& out) const;
  /// Throws an Error if the bytes are not valid.
  void read(base::ByteReader& in);

private:
  boost::unordered_flat_map<uint64_t, uint32_t> runs_;
};

} // namespace tacit::analysis
