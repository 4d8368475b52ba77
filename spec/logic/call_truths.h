// What the forms that speak of several calls say of a sample.
#pragma once

#include "spec/logic/evaluator.h"

namespace tacit::spec {

/// Of a bound node whose op is `calls`.
std::vector<Truth> evaluate_call_form(const Node& node, const trace::Block& block);

/// A sample's `before`, taken apart.
std::vector<std::string> earlier_calls(const trace::Block& block, size_t row);

} // namespace tacit::spec
