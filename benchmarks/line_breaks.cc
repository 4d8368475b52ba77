#include "benchmarks/line_breaks.h"

#include "analysis/call_order.h"
#include "analysis/relations.h"
#include "base/parallel.h"
#include "base/text.h"
#include "spec/match/matching.h"
#include "trace/sources.h"

namespace tacit::benchmarks {

using namespace spec;
using namespace trace;

namespace {

/// Most runs have few rows at a point, so those of many runs are evaluated together.
class Batches {
public:
  Batches(const Spec& spec, LineBreaks& breaks)
      : matcher_(spec), breaks_(breaks), last_runs_(spec.invariants.size(), SIZE_MAX) {}

  void add(const PointPtr& point, const Block& block, size_t run) {
    if (matcher_.lines_at(point).empty()) {
      return;
    }
    Batch& batch = batches_[point->identity];
    batch.point = point;
    batch.rows.columns.resize(block.columns.size());
    for (size_t column = 0; column < block.columns.size(); ++column) {
      for (size_t row = 0; row < block.rows(); ++row) {
        batch.rows.columns[column].add_row(block.columns[column], row);
      }
    }
    batch.rows.events.resize(batch.rows.rows() + block.rows());
    batch.runs.resize(batch.rows.rows(), run);
    if (batch.rows.is_full()) {
      evaluate(batch);
    }
  }

  void finish() {
    for (auto& [identity, batch] : batches_) {
      evaluate(batch);
    }
  }

private:
  struct Batch {
    PointPtr point;
    Block rows;
    std::vector<size_t> runs; ///< of each row
  };

  void evaluate(Batch& batch) {
    if (batch.runs.empty()) {
      return;
    }
    for (const BoundLine& line : matcher_.lines_at(batch.point)) {
      const std::vector<Truth> truths = line.condition->truths(batch.rows);
      size_t& last_run = last_runs_[line.index];
      for (size_t row = 0; row < truths.size(); ++row) {
        if (truths[row] != Truth::unknown && last_run != batch.runs[row]) {
          last_run = batch.runs[row];
          ++breaks_.tests_of_line[line.index];
        }
        if (truths[row] == Truth::violated) {
          breaks_.runs_of_line[line.index].insert(batch.runs[row]);
        }
      }
    }
    batch = {batch.point};
  }

  Matcher matcher_;
  LineBreaks& breaks_;
  std::vector<size_t> last_runs_; ///< that tested each line
  std::map<uint64_t, Batch> batches_;
};

class BatchingReader : public RunConsumer {
public:
  BatchingReader(Batches& batches, LineBreaks& breaks, size_t folder)
      : batches_(batches), breaks_(breaks), run_(breaks.folder_of_run.size()) {
    breaks.folder_of_run.push_back(folder);
    breaks.command_of_run.emplace_back();
  }

  [[nodiscard]] Delivery delivery() const override { return Delivery::weighted; }

  void add(const PointPtr& point, const Block& block) override {
    orders_.add(*point, block);
    relations_.add(point, block);
    batches_.add(point, block, run_);
  }

  std::vector<ObjectWatcher*> watchers(const Point& entry, const ObjectUse& use) override {
    return {&orders_.watcher_for(entry, use)};
  }

  void finish(const Run& run) override {
    orders_.finish(run, *this);
    relations_.finish(*this);
    breaks_.command_of_run[run_] = base::join(run.command, " ");
  }

private:
  Batches& batches_;
  LineBreaks& breaks_;
  size_t run_;
  analysis::CallOrders orders_;
  analysis::Relations relations_{/*with_examples=*/false};
};

} // namespace

LineBreaks find_breaks(const Spec& spec, const std::vector<std::string>& folders) {
  base::limit_threads(1); // the readers share their batches
  LineBreaks breaks{.runs_of_line = std::vector<std::set<size_t>>(spec.invariants.size()),
                    .tests_of_line = std::vector<size_t>(spec.invariants.size())};
  Batches batches(spec, breaks);
  for (size_t folder = 0; folder < folders.size(); ++folder) {
    Sources({folders[folder]}).read_all([&] {
      return std::make_unique<BatchingReader>(batches, breaks, folder);
    });
  }
  batches.finish();
  return breaks;
}

} // namespace tacit::benchmarks
