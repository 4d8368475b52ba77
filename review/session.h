// One review of a spec: what its page shows, and the changes that it makes.
#pragma once

#include "checker/diff/spec_diff.h"
#include "review/decisions.h"
#include "review/sample_store.h"

namespace tacit::review {

struct ReviewInputs {
  std::string spec;
  std::string violations; ///< a report from `check --format json`, if any
  std::string old_spec;   ///< to compare with, if any
};

/// The spec is read anew for each request, so that it may be edited in other ways meanwhile.
class Session {
public:
  Session(ReviewInputs inputs, SampleStore& samples);

  /// Without a server, the details of every line are in it.
  boost::json::object model(bool is_served);

  boost::json::object details(const std::string& id);
  Trial try_out(const std::string& id, std::string_view text);

  /// Returns the lines at the place of the one that changed, as they are now, and its id.
  boost::json::object decide(const Decision& decision);

private:
  const spec::Spec& spec();

  ReviewInputs inputs_;
  SampleStore& samples_;
  boost::json::array violations_;
  std::string text_;
  spec::Spec spec_;
};

} // namespace tacit::review
