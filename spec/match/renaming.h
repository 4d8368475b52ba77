// Recognises a function whose parameters were renamed.
#pragma once

#include "trace/model/path.h"
#include "trace/model/point.h"

#include <map>

namespace tacit::spec {

/// From old names to new ones.
using Renaming = std::map<std::string, std::string, std::less<>>;

/// Nothing, unless the signatures differ only in the names of parameters.
std::optional<Renaming> renaming_between(std::string_view old_signature,
                                         std::string_view new_signature);

/// A variable's path, with the name that it starts from replaced.
trace::Path renamed(const trace::Path& path, const Renaming& renaming);

} // namespace tacit::spec
