// Small facts about single samples, such as "n grew by 2" or "return is 0 where c is negative". A
// faulty run often stays within every range and keeps every line, yet shows a fact that no passing
// run does.
#pragma once

#include "analysis/fact_counts.h"

namespace tacit::triage {

using TakeFact =
    std::function<void(analysis::Fact fact, size_t row, const analysis::DescribeFact& describe)>;

void list_facts(const trace::Point& point, const trace::Block& block, const TakeFact& take);

} // namespace tacit::triage
