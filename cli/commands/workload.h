// Counts the samples as they are read, shows how far that has come, and names the functions that
// dominate a long recording.
#pragma once

#include "cli/commands/progress.h"
#include "trace/sources.h"

#include <map>

namespace tacit::cli {

class Workload {
public:
  /// `activity` is empty while a command runs: its output is then interrupted only to name
  /// functions.
  explicit Workload(std::string activity = "") : activity_(std::move(activity)) {}

  trace::MakeConsumer counting(const trace::MakeConsumer& make_consumer);
  /// Erases the line, and leaves a note if a few functions dominated.
  void finish();

private:
  class Counter;
  struct Share {
    trace::PointPtr point;
    uint64_t cost = 0;
    uint64_t each = 0; ///< the cost of one sample
  };

  void count(const trace::PointPtr& point, const trace::Block& block);
  /// Empty unless the work is long, and a few functions make most of it.
  [[nodiscard]] std::vector<Share> dominant() const;
  [[nodiscard]] std::string describe(const std::vector<Share>& shares) const;
  [[nodiscard]] std::string advise(const std::vector<Share>& shares) const;

  std::string activity_;
  std::optional<Progress> progress_{std::in_place};
  std::mutex mutex_;
  std::map<const trace::Point*, Share> shares_;
  uint64_t runs_ = 0;
  uint64_t calls_ = 0;
  uint64_t cost_ = 0;
  bool has_warned_ = false;
};

void read_with_progress(const trace::Sources& sources, const trace::MakeConsumer& make_consumer);

} // namespace tacit::cli
