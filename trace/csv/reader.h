#pragma once

#include "trace/model/run.h"

#include <filesystem>

namespace tacit::trace {

/// Each row is a run, unless a column called `run` groups the rows. All tables are one point, so
/// a spec that was learned from one file applies to another with those columns. Returns remarks
/// for the user.
std::vector<std::string> read_csv(const std::filesystem::path& path, const Run& file,
                                  const MakeConsumer& make_consumer);

} // namespace tacit::trace
