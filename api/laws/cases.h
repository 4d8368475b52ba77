// Makes the cases that laws are tested on, from the sequences of the tests and of the search.
#pragma once

#include "api/laws/evaluator.h"
#include "api/search/explorer.h"

namespace tacit::api {

class CaseMaker {
public:
  CaseMaker(Exploration& exploration, uint64_t seed);

  /// Takes in what the search has found since the last call.
  void take_new_states();
  /// From now on, a state leaves out the calls of that operation whose products it does not need.
  void note_observer(uint32_t operation) { is_observer_[operation] = true; }
  /// What has broken one law that nearly holds is tried on the others.
  void note_rare_counterexample(const Case& counterexample) {
    rare_counterexamples_.push_back(counterexample);
  }

  /// There are fewer if no objects can be found for them. Some are variations of the `models`.
  std::vector<Case> make(const Plan& plan, size_t count, std::span<const Case> models = {});
  /// The numbers that the tests pass there, with the most frequent first.
  [[nodiscard]] std::vector<int64_t> usual_numbers(uint32_t operation, size_t parameter) const;

private:
  class Draft;
  struct Site {
    const Sequence* sequence;
    size_t call;
  };

  void add_state(const Sequence& sequence);
  const Sequence& any_state();
  void drop_needless_calls(Case& made) const;

  Exploration& exploration_;
  const Library& library_;
  Random rng_;
  Generator generator_;
  ValueMaker values_;
  std::deque<Sequence> found_;
  size_t taken_ = 0;
  std::vector<const Sequence*> states_;
  std::vector<std::vector<Site>> sites_; ///< by operation
  /// By operation, those that the tests go on to call on its product, each as often as they do.
  std::vector<std::vector<uint32_t>> followers_;
  std::vector<bool> is_observer_;
  std::vector<Case> rare_counterexamples_;
};

} // namespace tacit::api
