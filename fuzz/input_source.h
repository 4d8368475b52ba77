// The source of inputs for learning or checking a spec by fuzzing: files for a program, or
// sequences of calls for a library.
#pragma once

#include "checker/checker.h"
#include "fuzz/search.h"
#include "trace/record/collector.h"

namespace tacit::fuzz {

using Inputs = std::vector<std::string>;
using IsOver = std::function<bool()>;

class InputSource {
public:
  InputSource() = default;
  virtual ~InputSource() = default;
  InputSource(const InputSource&) = delete;
  InputSource& operator=(const InputSource&) = delete;

  [[nodiscard]] virtual const base::Deadline& deadline() const = 0;
  virtual void show_progress(const std::string& text) const = 0;

  /// Between `start` and `stop`, a search for new coverage runs in the background.
  virtual void start() = 0;
  virtual void stop() = 0;
  [[nodiscard]] virtual uint64_t count_tried() const = 0;
  /// The inputs that the search has found since the last call.
  virtual Inputs take_new(const IsOver& is_over) = 0;
  virtual void build_on(const std::string& input) = 0;

  [[nodiscard]] virtual Inputs examples() const = 0;
  /// Random mutants of the examples, drawn independently and without feedback.
  virtual Inputs draw_edits(size_t count) = 0;

  /// Runs each input in a new process with its probes on, and returns those that ended well. Only
  /// their runs reach the consumer, with the input's index as the first part of their position.
  virtual Inputs record(const Inputs& inputs, const trace::Choose& choose,
                        const trace::MakeConsumer& consumer, const IsOver& is_over) = 0;
  /// Shrinks the input, and saves it under a name that has `kind` in it. Returns indented lines
  /// that show it, and say where it is.
  virtual std::string keep(const std::string& input, std::string_view kind,
                           const FirstWanted& first_wanted) = 0;
};

/// With `is_strict`, lines that were only observed are enforced too.
checker::Report check_inputs(InputSource& source, const spec::Spec& spec, const Inputs& inputs,
                             const IsOver& is_over, bool is_strict = true);

/// A line of a spec, and a small input that breaks it.
struct Counterexample {
  std::string violation; ///< as a check prints it
  std::string input;     ///< as InputSource::keep describes it
};

Counterexample keep_counterexample(InputSource& source, const checker::Report& report,
                                   const checker::Violation& violation, const std::string& input);

} // namespace tacit::fuzz
