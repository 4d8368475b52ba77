// Makes the cases that laws are tested on, from the sequences of the tests and of the search.
#pragma once

#include "api/laws/evaluator.h"
#include "api/search/explorer.h"

namespace tacit::api {

class CaseMaker {
public:
  CaseMaker(Exploration& exploration, const Evaluator& evaluator, uint64_t seed);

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
  /// Only variations of the `models`.
  std::vector<Case> vary(const Plan& plan, size_t count, std::span<const Case> models);
  /// The model, with other numbers and texts in that call of its state. Empty if it has none.
  std::vector<Case> with_other_values(const Case& model, size_t call, size_t count);
  /// The model, with other numbers and texts for its variables. Empty if it has none.
  std::vector<Case> with_other_variables(const Plan& plan, const Case& model, size_t count);
  /// The model, with other functions in the place of that call.
  std::vector<Case> with_other_functions(const Case& model, size_t call, size_t count);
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
  bool is_too_risky(const Sequence& state);
  void reuse_keys(const Plan& plan, Case& made);
  std::optional<Case> with_twin(const Plan& plan, Case made);
  [[nodiscard]] std::optional<Call> imitate(const Sequence& state, size_t call,
                                            uint32_t operation) const;

  Exploration& exploration_;
  const Evaluator& evaluator_;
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
