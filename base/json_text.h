#pragma once

#include <boost/json/value.hpp>

#include <string>

namespace tacit::base {

/// For scripts and people: indented, with plain decimals, and always valid UTF-8.
std::string json_text(const boost::json::value& value);

} // namespace tacit::base
