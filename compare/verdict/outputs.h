// Compares streams and files word by word, so that noise in one word hides no other.
#pragma once

#include "compare/verdict/differences.h"

namespace tacit::compare {

/// Whether output that was written during that call is compared.
using Counts = std::function<bool(CallIndex)>;

void compare_outputs(TestPair tests, const Counts& counts_before, const Counts& counts_after,
                     const Edits& edits, std::vector<Discrepancy>& found);

void for_each_word(const Test& test, const Counts& counts,
                   const std::function<void(const ObservationKey&, uint64_t)>& visit);

} // namespace tacit::compare
