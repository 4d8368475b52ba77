#pragma once

#include "base/spool.h"
#include "trace/model/run.h"

namespace tacit::trace {

/// Daikon's name for a point, with no number after an exit: `..ring_put(Ring *r):::EXIT`.
std::string daikon_point_name(PointKind kind, const std::string& owner, const std::string& label);

/// Converts each run to a .dtrace file of format 2, with the declarations inside, and hands it to
/// `finish`.
using Dtrace = std::function<void(const base::Write&)>;
MakeConsumer to_dtrace(const std::function<void(const Run&, const Dtrace&)>& finish);

} // namespace tacit::trace
