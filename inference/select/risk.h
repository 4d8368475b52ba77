// How often each kind of line is broken by a correct run, in this program.
#pragma once

#include "inference/search/search.h"

namespace tacit::inference {

/// Finer kinds would each have too few alarms to go by.
enum class Exactness : uint8_t { loose, exact, from_code };

class Risks {
public:
  void add(const PointFindings& point);

  /// Of a kind, as a multiple of the risk that its features give. The runs of the fold
  /// are left out, so that they can be judged by it.
  [[nodiscard]] double of(const LineKind& kind, size_t fold) const;
  /// How many of as many new runs a line of the kind may be expected to fail. A line that catches
  /// mutants is false more often than its like, so this counts all of its like at a point as one.
  [[nodiscard]] double alarms_of_line(const LineKind& kind) const;

private:
  struct Record {
    double risk = 0; ///< of all its lines, by their features
    std::array<double, fold_count> alarms{};

    [[nodiscard]] double alarms_without(size_t fold) const;
  };

  std::map<Exactness, Record> kinds_;
  Record all_;
  size_t groups_ = 0; ///< of the lines of one kind at one point
};

} // namespace tacit::inference
