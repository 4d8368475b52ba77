// How recorded values and the ends of runs are told, wherever they travel or are stored.
#pragma once

#include <cstdint>

namespace tacit::abi {

/// Also the byte that a sequence begins with.
enum class Presence : uint8_t {
  missing,
  present,
  unwritten, ///< a sequence of known size, some of whose elements are not initialised or unknown
  too_long,  ///< a sequence with too many elements to record; its size is 0 if that is unknown too
};

/// A recorded pointer holds the address below this bit, and its allocation's number above.
inline constexpr unsigned address_bits = 48;
inline constexpr uint64_t address_mask = (uint64_t{1} << address_bits) - 1;

/// How a run ended, as far as its own process could tell.
enum class Ending : uint8_t { unknown, exited, signalled, returned };

} // namespace tacit::abi
