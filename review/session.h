// One review of a spec: what its page shows, and the changes that it makes.
#pragma once

#include "review/decisions.h"
#include "review/reports.h"
#include "review/sample_store.h"

#include <map>

namespace tacit::review {

struct ReviewInputs {
  std::string spec;
  std::string violations; ///< a report from `check --format json`, if any
  std::string old_spec;   ///< to compare with, if any
  std::vector<std::string> reports;
};

/// The spec is read anew for each request, so that it may be edited in other ways meanwhile.
class Session {
public:
  Session(ReviewInputs inputs, SampleStore& samples);

  /// The data for the page. Without a server, it includes the details of every line.
  boost::json::object model(bool is_served);
  boost::json::object details(const std::string& id);
  /// Checks the text as a replacement for the line: on the samples, and then on the reported
  /// violations.
  LineCheck check_line(const spec::Spec& spec, const spec::Invariant& line, std::string_view text);
  /// The same as JSON for the page, with the line that the edit would make.
  boost::json::object check_line(const std::string& id, std::string_view text);
  /// Applies the page's steps, each at most once, and saves the spec. A step is a batch of
  /// decisions, or the undoing of a named step. Returns why any step was refused, and the lines as
  /// they are now.
  boost::json::object save(const boost::json::array& steps);

private:
  const spec::Spec& spec();

  /// What became of a step: it was refused, or it was taken and may have changed lines.
  struct Outcome {
    std::string error;
    std::optional<Undo> undo;
  };
  /// By the key that its page gave the step.
  using Outcomes = std::map<std::string, Outcome>;

  Outcome take(spec::Spec& spec, const boost::json::object& step, const Outcomes& unsaved);
  Undo decide(spec::Spec& spec, const boost::json::object& step);
  Undo edit(spec::Spec& spec, const std::string& id, const boost::json::object& step);

  ReviewInputs inputs_;
  SampleStore& samples_;
  CheckReport check_;
  boost::json::array reports_;
  std::string text_;
  spec::Spec spec_;
  Outcomes outcomes_;
};

} // namespace tacit::review
