// Daikon's .decls and .dtrace files. A file with samples in it is one run.
#pragma once

#include "trace/daikon_declarations.h"
#include "trace/run.h"

namespace tacit {

void read_daikon_declarations(const std::filesystem::path& path, DaikonDeclarations& declarations);
/// `run` brings its name and position.
void read_daikon_trace(const std::filesystem::path& path, DaikonDeclarations& declarations, Run run,
                       RunConsumer& consumer);

} // namespace tacit
