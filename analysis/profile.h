// How the training runs' values were distributed. It is stored beside the spec, and only
// `tacit runs` reads it.
#pragma once

#include "analysis/exit_counts.h"
#include "analysis/fact_counts.h"
#include "base/limits.h"
#include "spec/file/spec.h"
#include "trace/model/block.h"

#include <cmath>
#include <filesystem>

namespace tacit::analysis {

/// It serves for profiles too.
inline constexpr base::Limit summary_file_limit{512 * base::mebibyte, "bytes in a summary"};

/// A number that a sample has: a variable, a size, a change, or whether a pointer is null.
struct Measure {
  std::string name;
  spec::Expr expr;
};
std::vector<Measure> measures_of(const trace::Point& point);

/// NaN where it is missing. A pointer is 0 or 1.
std::vector<double> numbers_of(const spec::Expr& term, const trace::Block& block);

/// One run's values of one measure.
struct Extent {
  static constexpr size_t max_values = 8;

  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  std::vector<double> values; ///< one more than `max_values` says that there are too many

  void add(double value);
  [[nodiscard]] bool is_empty() const { return values.empty(); }
};

/// All runs' values of one measure.
struct Spread {
  uint64_t runs = 0;
  /// Evenly spaced among the runs' least values, and among their greatest. Both ascend.
  std::vector<double> least;
  std::vector<double> greatest;
  /// If there are few values, how many runs had each.
  std::map<double, uint64_t> values;

  static Spread of(std::span<const Extent> extents);

  /// How unlikely a training run was to have values as odd as these, in nats, and the oddest.
  [[nodiscard]] std::pair<double, double> surprise_at(const Extent& extent) const;
};
using Spreads = std::map<std::string, Spread>;

struct Profile {
  std::multimap<std::string, std::pair<spec::Place, Spreads>, std::less<>>
      places; ///< by their owners
  ExitTable exits;
  FactCounts facts;

  void add(const spec::Place& place, Spreads spreads);
  /// Null if no training run came there.
  [[nodiscard]] const std::pair<spec::Place, Spreads>* find(const trace::Point& point) const;
};

std::filesystem::path profile_path(const std::string& spec_path);
std::string print_profile(const Profile& profile);
Profile read_profile(const std::filesystem::path& path);

} // namespace tacit::analysis
