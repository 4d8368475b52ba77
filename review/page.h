// The review page as one file, with nothing to load from anywhere.
#pragma once

#include <filesystem>

#include <boost/json/value.hpp>

namespace tacit::review {

/// `folder` has the files of review/page.
std::string print_page(const std::filesystem::path& folder, const boost::json::value& model);

} // namespace tacit::review
