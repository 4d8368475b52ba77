#pragma once

#include "base/text.h"
#include "trace/model/run.h"

namespace tacit::trace {

/// What a person knows the run by: its test or its command, and only failing those its file.
inline std::string title_of(const Run& run) {
  return !run.test.empty()      ? run.test
         : !run.command.empty() ? base::join(run.command, " ")
                                : run.name;
}

} // namespace tacit::trace
