// Removes secrets from a report, which is meant to be published.
#pragma once

#include "compare/report/report.h"

namespace tacit::compare {

/// Replaces each text that contains part of an environment variable, or of a file outside the
/// checkout, by the name of that source. If any variable is excluded from recording, no output is
/// quoted.
void hide_secrets(Report& report);

/// Returns a predicate: whether a text shares a part with the environment, or with one of those
/// files.
std::function<bool(std::string_view)> secret_finder(const std::set<std::filesystem::path>& files);

} // namespace tacit::compare
