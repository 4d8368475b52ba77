// Describes a function so that the program can count its repeated calls: see abi/repeats.h.
#pragma once

#include "trace/model/description.h"
#include "trace/model/run.h"

namespace tacit::trace {

/// An abi::CallShape, and then the description. `reader` says what such a consumer needs.
std::string encode_with_shape(Description description, RunConsumer& reader);

} // namespace tacit::trace
