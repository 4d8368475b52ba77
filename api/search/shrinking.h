#pragma once

#include "api/driver/encoding.h"

namespace tacit::api {

/// Shrinks a sequence as delta debugging does: drops calls, shortens texts and loops, and
/// simplifies values, for as long as `is_wanted` stays true and the time lasts.
Sequence shrink(Sequence sequence, const Library& library,
                const std::function<bool(const Sequence&)>& is_wanted, double seconds);

/// The first and quickest stage of `shrink`, which only drops calls.
Sequence drop_calls(Sequence sequence, const Library& library,
                    const std::function<bool(const Sequence&)>& is_wanted, double seconds);

/// Doubles its loops and the repetitions in its texts. Returns false if it has none that can grow.
bool amplify(Sequence& sequence, const Library& library);

} // namespace tacit::api
