// The `begin` record, with which each stream opens.
#pragma once

#include "abi/wire.h"
#include "base/byte_reader.h"
#include "trace/model/run.h"

namespace tacit::trace {

struct Opening {
  abi::StreamVersion version;
  abi::Call latest_call;
  Run run; ///< its input is still a path, not a digest
};

/// Reads what follows a head with that number. Throws an Error if it is not valid.
Opening read_opening(uint64_t number, base::ByteReader& in);
/// The same, from the start of a stream.
Opening opening_of(std::string_view records);

} // namespace tacit::trace
