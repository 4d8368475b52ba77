// Recognises a function whose parameters were renamed, so that its lines still apply.
#pragma once

#include "trace/model/path.h"
#include "trace/model/point.h"

#include <map>

namespace tacit::spec {

/// From old names to new ones.
using Renaming = std::map<std::string, std::string, std::less<>>;

/// Returns nothing unless the signatures differ only in the names of parameters.
std::optional<Renaming> renaming_between(std::string_view old_signature,
                                         std::string_view new_signature);

/// The variable's path with its root renamed.
trace::Path renamed(const trace::Path& path, const Renaming& renaming);

} // namespace tacit::spec
