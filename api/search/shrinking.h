#pragma once

#include "api/driver/encoding.h"

namespace tacit::api {

/// Drops calls, shortens texts and loops, and makes values plainer, for as long as the sequence is
/// still wanted and the time lasts.
Sequence shrink(Sequence sequence, const Library& library,
                const std::function<bool(const Sequence&)>& is_wanted, double seconds);

/// The first and quickest part of that.
Sequence drop_calls(Sequence sequence, const Library& library,
                    const std::function<bool(const Sequence&)>& is_wanted, double seconds);

/// Doubles its loops and the repetitions in its texts. Returns false if it has none that can grow.
bool amplify(Sequence& sequence, const Library& library);

} // namespace tacit::api
