// Small facts about single samples, such as "n grew by 2" or "return is 0 where c is negative". A
// faulty run often stays within every range and keeps every line, yet shows a fact that no passing
// run does.
#pragma once

#include "trace/model/block.h"
#include "trace/model/point.h"

#include <functional>

namespace tacit::triage {

/// One answer to a question that is asked of every sample of a point.
struct Fact {
  uint64_t question;
  uint64_t answer;
};

/// `describe` gives a fact in words, and is valid only during the call.
using TakeFact =
    std::function<void(Fact fact, size_t row, const std::function<std::string()>& describe)>;

void list_facts(const trace::Point& point, const trace::Block& block, const TakeFact& take);

} // namespace tacit::triage
