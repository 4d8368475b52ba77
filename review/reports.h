// The JSON reports of other commands, as the page shows them.
#pragma once

#include <boost/json/value.hpp>

namespace tacit::review {

/// Of `check`: `violations` has the first run that breaks each line, and `crashes` the runs that
/// died.
boost::json::object read_check(const std::string& path);
/// Of `compare`, `fuzz` or `mutate`.
boost::json::object read_report(const std::string& path);

} // namespace tacit::review
