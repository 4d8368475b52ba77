// A report is meant to be published, and the tests may have been given secrets.
#pragma once

#include "compare/report/report.h"

namespace tacit::compare {

/// Puts the name of its source in place of each text that has some of a variable of the environment
/// in it, or of a file outside the checkout. Where variables are excluded, no output is quoted.
void hide_secrets(Report& report);

/// Tells whether a text shares a part with the environment, or with one of those files.
std::function<bool(std::string_view)> secret_finder(const std::set<std::filesystem::path>& files);

} // namespace tacit::compare
