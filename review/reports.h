// The JSON reports of other commands, as the page shows them.
#pragma once

#include "review/reported_samples.h"

#include <boost/json/value.hpp>

namespace tacit::review {

struct CheckReport {
  /// `violations` has the first run that breaks each line, and `crashes` the runs that died.
  boost::json::value shown;
  std::vector<ReportedSample> samples; ///< from every run, for the lines that the spec has
};

CheckReport read_check(const std::string& path, const spec::Spec& spec);
/// Reads a report of `compare`, `fuzz` or `mutate`.
boost::json::object read_report(const std::string& path);

} // namespace tacit::review
