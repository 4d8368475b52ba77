// A build can record more than a run needs, and tacit chooses, once for each function.
#pragma once

#include "runtime/record/ring_writer.h"

namespace tacit::runtime {

struct Choice {
  const abi::Function* function; ///< the description that it is recorded by
  const abi::CallShape* shape;   ///< null unless its rows are plain
};

/// Every stream of a session gets the same.
Choice choice_for(const abi::Function* whole, abi::Session& session, RingWriter& ring);

} // namespace tacit::runtime
