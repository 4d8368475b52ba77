// The parts of a spec as JSON, which `show` prints and the review page reads.
#pragma once

#include "spec/file/spec.h"

#include <boost/json/object.hpp>

namespace tacit::spec {

boost::json::object json_of(const Invariant& invariant, bool is_rejected);
boost::json::object json_of(const Reached& reached);
boost::json::object provenance_of(const Spec& spec);

} // namespace tacit::spec
