// Looks among one run's calls of a function for pairs that test a relation between calls.
//
// Memory and time are bounded: pairs are sought within a block of calls, in a function's first few
// blocks and then in one block out of many.
#pragma once

#include "spec/expr/expr.h"
#include "trace/model/run.h"

#include <map>
#include <mutex>

namespace tacit::analysis {

class Relations {
public:
  /// Without `with_examples`, a sample says only that the relation failed. With `with_spares`, what
  /// is outside a footprint is an input too.
  explicit Relations(bool with_examples, bool with_spares = false)
      : with_examples_(with_examples), with_spares_(with_spares) {}

  /// As RunConsumer::calls_in_full.
  [[nodiscard]] size_t calls_wanted(const trace::Point& exit) const;
  /// As RunConsumer::add.
  void add(const trace::PointPtr& point, const trace::Block& block);

  /// Gives a sample for each relation that enough pairs tested, or that one broke.
  void finish(trace::RunConsumer& consumer);

private:
  struct Outcome {
    size_t pairs = 0;
    std::string failure;
    trace::Event event;
  };
  /// What it takes to see that one call undoes another.
  struct Call {
    uint64_t input;
    std::array<uint64_t, 2> outputs;
    bool is_distinctive; ///< its input is unlikely to be another call's output by chance
    trace::Event event;
    std::string text;
  };
  struct Function {
    trace::PointPtr point;
    size_t blocks = 0;
    std::map<std::string, Outcome> outcomes;
    std::vector<Call> calls;
  };
  class Pairing;

  void find_inverses();

  bool with_examples_;
  bool with_spares_;
  std::mutex mutex_;
  std::map<uint64_t, Function> functions_;
};

} // namespace tacit::analysis
