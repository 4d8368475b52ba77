// What the help and the man page of each command say beside its flags.
#pragma once

#include "cli/help/manual.h"

namespace tacit::cli {

/// Its name, summary, examples and exit statuses. The empty name is tacit itself.
CommandHelp help_for(const std::string& name);

} // namespace tacit::cli
