#pragma once

#include "trace/model/event_log.h"

namespace tacit::trace {

/// Daikon's name for a point, with no number after an exit: `..ring_put(Ring *r):::EXIT`.
std::string daikon_point_name(PointKind kind, const std::string& owner, const std::string& label);

/// One run as a .dtrace file of format 2, with its declarations inside.
std::string write_dtrace(const EventLog& log);

} // namespace tacit::trace
