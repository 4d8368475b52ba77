// Evaluates a plan in the library's driver.
//
// A sequence passes objects from call to call, but its numbers and texts are literals. So it is run
// as far as they are known, and then again with what that has shown. Many cases share one process,
// since a fork costs more than most of them do.
#pragma once

#include "api/driver/runner.h"
#include "api/laws/plan.h"

namespace tacit::api {

/// A state of the library, and a value for each variable of a law.
struct Case {
  Sequence state;
  std::vector<Argument> values; ///< an object is the product of one of the state's calls

  bool operator==(const Case&) const = default;
};

struct Evaluation {
  std::vector<Datum> values;  ///< by node; empty if the calls crashed or hung
  bool has_written = false;   ///< by one of the plan's calls, if that was watched for
  bool has_new_block = false; ///< one of them gave a block that it had allocated
};

enum class Verdict : uint8_t { untested, held, broken };

Verdict verdict_of(const Plan& plan, const Evaluation& evaluation);

class Evaluator {
public:
  Evaluator(const Library& library, Runner& runner);

  std::vector<Evaluation> evaluate(const Plan& plan, std::span<const Case> cases, Trial trial = {});
  /// The state, and then the plan's calls with the values that they had.
  [[nodiscard]] Sequence calls_of(const Plan& plan, const Case& each, Evaluation evaluation) const;
  /// From 0 to 1, by how often a call of that operation has crashed or hung.
  [[nodiscard]] double risk_of(uint32_t operation) const;

private:
  class Progress;
  struct Record {
    uint64_t calls = 0;
    uint64_t waste = 0; ///< in crashes, of which a hang costs several
  };

  void note_calls(const Sequence& sequence, const Outcome& outcome);

  /// Runs those that are not complete, once. Returns whether there were any.
  bool advance(std::span<Progress> batch, Trial trial);

  const Library& library_;
  Runner& runner_;
  std::vector<Record> records_; ///< by operation
  uint32_t new_stream_ = 0;     ///< the operations of std::ostringstream
  uint32_t text_of_stream_ = 0;
};

} // namespace tacit::api
