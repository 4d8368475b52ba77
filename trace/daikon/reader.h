// Daikon's .decls and .dtrace files. A file with samples in it is one run.
#pragma once

#include "trace/daikon/declarations.h"
#include "trace/model/run.h"

namespace tacit::trace {

void read_daikon_declarations(const std::filesystem::path& path, DaikonDeclarations& declarations);
/// `run` brings its name and position.
void read_daikon_trace(const std::filesystem::path& path, DaikonDeclarations& declarations, Run run,
                       RunConsumer& consumer);

} // namespace tacit::trace
