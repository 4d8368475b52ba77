// How often each return statement was taken in each run. The profile keeps these counts, since a
// fault that leaves every value in its range often upsets the balance between two of them.
#pragma once

#include "base/byte_reader.h"
#include "base/byte_writer.h"
#include "trace/model/run.h"

#include <map>
#include <mutex>

namespace tacit::analysis {

/// As a report words it: "parse left by return -1". It has no line number, so it outlasts edits.
std::string name_of_exit(const trace::Point& exit, size_t site);

/// Of one run, by the exits' names.
using ExitCounts = std::map<std::string, uint64_t>;

/// Counts the exits of one run. Several threads may add to it at once.
class ExitCounter {
public:
  void add(const trace::PointPtr& point, const trace::Block& block);
  /// Empty unless every call was recorded.
  [[nodiscard]] ExitCounts finish(const trace::Run& run) const;

private:
  std::mutex mutex_;
  std::map<trace::PointPtr, std::vector<uint64_t>> by_site_;
};

/// The counts of up to `max_runs` different runs. Which those are does not depend on their order.
class ExitTable {
public:
  static constexpr size_t max_runs = 256;

  void add(const ExitCounts& run);
  /// For each exit, its count in each run.
  [[nodiscard]] std::map<std::string, std::vector<uint64_t>> columns() const;

  void write(base::ByteWriter& out) const;
  /// Throws an Error if the bytes are not valid.
  void read(base::ByteReader& in);

private:
  using Row = std::vector<std::pair<uint32_t, uint64_t>>; ///< an exit's number, and its count

  std::map<std::string, uint32_t> numbers_;
  std::map<uint64_t, Row> runs_; ///< by a hash of their counts
};

} // namespace tacit::analysis
