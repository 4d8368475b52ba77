// What the training runs showed, point by point. Runs may be added in any order, from any thread.
#pragma once

#include "analysis/coverage.h"
#include "analysis/exit_counts.h"
#include "analysis/fact_counts.h"
#include "analysis/steadiness.h"
#include "inference/evidence/builds.h"
#include "inference/evidence/focus.h"
#include "inference/evidence/row_keeper.h"
#include "spec/file/spec.h"
#include "trace/model/literals.h"
#include "trace/model/run.h"

#include <mutex>
#include <set>

namespace tacit::inference {

/// The rows of one description of a point. A row that several runs have is stored once.
struct Variant {
  struct Visit {
    std::vector<std::pair<uint32_t, uint64_t>> rows; ///< a row's number, and how often it came
    uint64_t samples = 0;
    bool is_thinned = false;
  };

  std::set<trace::PointPtr> points; ///< all with one identity
  RowTable rows;
  std::map<uint64_t, Visit> visits; ///< by the run's hash
  bool is_crowded = false; ///< all the runs together have too many rows, so each is thinned
  std::mutex mutex;

  [[nodiscard]] KeptRows kept_in(const Visit& visit) const;
};

using Runs = std::vector<std::pair<uint64_t, uint64_t>>;

class Evidence {
public:
  /// With `keeps_all`, far more distinct samples are kept before any are thinned, and so are the
  /// variables outside the footprints.
  explicit Evidence(bool keeps_all = false, Focus focus = {})
      : keeps_all_(keeps_all), scale_(keeps_all ? 64 : 1), focus_(std::move(focus)) {}

  trace::MakeConsumer consumer();

  /// The variants of each place, with whole paths for files.
  [[nodiscard]] std::map<spec::Place, std::vector<const Variant*>> places() const;
  /// The hash of each distinct run, and how often it came. A run's number is its place in this
  /// order.
  [[nodiscard]] Runs runs() const { return {hashes_.begin(), hashes_.end()}; }
  [[nodiscard]] size_t runs_read() const { return runs_read_; }
  /// See abi::Session. The highest of any run.
  [[nodiscard]] uint32_t sampling() const { return sampling_; }
  [[nodiscard]] analysis::Coverage coverage() const;
  /// Summaries do not keep these.
  [[nodiscard]] const analysis::ExitTable& exits() const { return exits_; }
  [[nodiscard]] const analysis::FactCounts& facts() const { return facts_; }
  [[nodiscard]] const Builds& builds() const { return builds_; }
  [[nodiscard]] const trace::Literals& literals() const { return literals_; }
  [[nodiscard]] const Focus& focus() const { return focus_; }
  /// Empty for a run that came from a summary.
  [[nodiscard]] std::string name_of_run(uint64_t hash) const;
  /// Gives the rows that were kept to a consumer, as one run.
  void replay(trace::RunConsumer& consumer) const;
  /// Runs that crashed or were cut short, in the order that they were given.
  [[nodiscard]] std::vector<trace::Run> unusual_runs() const;
  [[nodiscard]] std::vector<spec::Unsteady> unsteady() const { return steadiness_.unsteady(); }

private:
  class Reader;
  friend class SummaryWriter;
  friend class SummaryReader;

  /// `is_crowded` says that the point is known to have too many rows.
  void add(const std::set<trace::PointPtr>& points, uint64_t run, KeptRows kept,
           bool is_crowded = false);

  /// Nothing for a point that is omitted.
  const std::optional<trace::Projection>& projection_of(const trace::PointPtr& point);

  bool keeps_all_;
  size_t scale_;
  Focus focus_;
  std::mutex projections_mutex_;
  std::map<trace::PointPtr, std::optional<trace::Projection>> projections_;
  std::mutex mutex_;
  std::map<uint64_t, Variant> variants_; ///< by identity
  std::map<uint64_t, uint64_t> hashes_;
  size_t runs_read_ = 0;
  uint32_t sampling_ = 1;
  std::vector<trace::Run> unusual_;
  analysis::Steadiness steadiness_;
  analysis::Coverage coverage_;
  analysis::ExitTable exits_;
  analysis::FactCounts facts_;
  Builds builds_;
  trace::Literals literals_;
  std::map<uint64_t, std::string> names_;
};

} // namespace tacit::inference
