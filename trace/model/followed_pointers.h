// Says which pointers a function uses for more than their value.
#pragma once

#include <cstdint>

namespace tacit::trace {

/// A further bit of a parameter's Variable::touches: the function, or a callee in sight, reads or
/// writes its target, whether or not that is recorded.
inline constexpr uint8_t is_followed = 1U << 6U;

} // namespace tacit::trace
