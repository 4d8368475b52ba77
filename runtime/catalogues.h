// Sends the list of each object file's functions, once in a whole session.
#pragma once

#include "runtime/abi.h"
#include "runtime/ring_writer.h"

namespace tacit::runtime {

void add_catalogue(const abi::Catalogue* catalogue);
void remove_catalogue(const abi::Catalogue* catalogue);

/// Those that were added since the last call, unless another process has sent them.
void send_catalogues(wire::Session& session, RingWriter& ring);

} // namespace tacit::runtime
