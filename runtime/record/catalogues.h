// Sends the list of each object file's functions, once in a whole session.
#pragma once

#include "abi/probes.h"
#include "runtime/record/ring_writer.h"

namespace tacit::runtime {

void add_catalogue(const abi::Catalogue* catalogue);
void remove_catalogue(const abi::Catalogue* catalogue);

/// Those that were added since the last call, unless another process has sent them.
void send_catalogues(abi::Session& session, RingWriter& ring);

} // namespace tacit::runtime
