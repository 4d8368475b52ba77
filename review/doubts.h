// Why a line that is enforced may yet be an accident of the tests.
#pragma once

#include "spec/file/spec.h"

namespace tacit::review {

/// A sentence that says why, or an empty text.
std::string doubt_about(const spec::Invariant& line, const spec::Spec& spec);

} // namespace tacit::review
