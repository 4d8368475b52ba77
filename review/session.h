// One review of a spec: what its page shows, and the changes that it makes.
#pragma once

#include "review/decisions.h"
#include "review/sample_store.h"

#include <set>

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

  /// Without a server, the details of every line are in it.
  boost::json::object model(bool is_served);
  boost::json::object details(const std::string& id);
  Trial try_out(const std::string& id, std::string_view text);
  /// Takes the page's steps, each at most once, and saves the spec. A step is some decisions, or
  /// takes back the last. Returns the lines that they were about, and why any was refused.
  boost::json::object save(const boost::json::array& steps);

private:
  const spec::Spec& spec();
  /// These return the ids of the lines that the step is about, the one to look at first.
  std::vector<std::string> decide(spec::Spec& spec, const boost::json::object& step);
  std::vector<std::string> undo(spec::Spec& spec);

  ReviewInputs inputs_;
  SampleStore& samples_;
  boost::json::value check_;
  boost::json::array reports_;
  std::string text_;
  spec::Spec spec_;
  std::set<std::string> taken_; ///< steps
  std::vector<Undo> history_;
};

} // namespace tacit::review
