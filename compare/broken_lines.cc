#include "compare/broken_lines.h"

#include "base/text.h"
#include "checker/checker.h"
#include "inference/infer.h"
#include "spec/file/spec_file.h"
#include "trace/model/measures.h"

namespace tacit::compare {

using namespace checker;
using namespace trace;

namespace {

/// Passes on only the samples that some functions give.
class Filter : public RunConsumer {
public:
  Filter(const std::set<std::string>& signatures, std::unique_ptr<RunConsumer> next)
      : signatures_(signatures), next_(std::move(next)) {}

  [[nodiscard]] Delivery delivery() const override { return next_->delivery(); }
  void add(const PointPtr& point, const Block& block) override {
    if (is_walk(*point) ||
        signatures_.contains((block.source == nullptr ? *point : *block.source).owner)) {
      next_->add(point, block);
    }
  }
  void finish(const Run& run) override { next_->finish(run); }

private:
  const std::set<std::string>& signatures_;
  std::unique_ptr<RunConsumer> next_;
};

} // namespace

std::vector<BrokenLine> find_broken_lines(const Sources& before, const Sources& after,
                                          const Comparison& comparison) {
  if (comparison.training_runs.empty()) {
    return {};
  }
  const auto read = [&](const Sources& sources, size_t index, const MakeConsumer& make_consumer) {
    sources.read(index,
                 [&] { return std::make_unique<Filter>(comparison.signatures, make_consumer()); });
  };
  inference::Evidence evidence;
  for_each_run(comparison.training_runs.size(),
               [&](size_t i) { read(before, comparison.training_runs[i], evidence.consumer()); });
  if (evidence.runs().empty()) {
    return {};
  }
  const spec::Spec spec =
      spec::parse_spec(print_spec(inference::infer(evidence, {}).spec), "the base's spec");
  Checker checker(spec, /*strict=*/true);
  for_each_run(comparison.differing.size(),
               [&](size_t i) { read(after, comparison.differing[i], checker.consumer()); });
  const checker::Report report = checker.report();
  std::vector<BrokenLine> lines;
  for (std::set<size_t> seen; const RunReport& run : report.runs) {
    for (const Violation& violation : run.violations) {
      if (seen.insert(violation.line).second) {
        lines.push_back(
            {violation.file, violation.source_line, checker::print_claim(report, violation, {})});
      }
    }
  }
  return lines;
}

} // namespace tacit::compare
