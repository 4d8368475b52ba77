#include "triage/subsets.h"

#include "spec/file/spec_file.h"

namespace tacit::triage {

using namespace analysis;
using namespace checker;
using namespace inference;
using namespace spec;
using namespace trace;

namespace {

class Filter : public RunConsumer {
public:
  Filter(std::unique_ptr<RunConsumer> next, const std::function<bool(Position)>& is_wanted)
      : next_(std::move(next)), is_wanted_(is_wanted) {}

  void add(const PointPtr& point, const Block& block) override { next_->add(point, block); }
  std::vector<ObjectWatcher*> watchers(const Point& entry, const ObjectUse& use) override {
    return next_->watchers(entry, use);
  }
  void finish(const Run& run) override {
    if (is_wanted_(run.position)) {
      next_->finish(run);
    }
  }

private:
  std::unique_ptr<RunConsumer> next_;
  const std::function<bool(Position)>& is_wanted_;
};

} // namespace

Spec infer_from(const Sources& traces, const std::function<bool(Position)>& is_wanted,
                double false_alarms) {
  Evidence evidence;
  traces.read_all([&] { return std::make_unique<Filter>(evidence.consumer()(), is_wanted); });
  return parse_spec(print_spec(infer(evidence, {false_alarms}).spec), "");
}

Profile profile_of(const Sources& traces) {
  Evidence evidence;
  traces.read_all(evidence.consumer());
  return infer(evidence, {}).profile;
}

Report check_strictly(const Spec& spec, const Sources& traces) {
  Checker checker(spec, /*strict=*/true);
  checker.list_tested_lines();
  traces.read_all(checker.consumer());
  return checker.report();
}

} // namespace tacit::triage
