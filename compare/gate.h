// Runs the two versions as often as it takes to reach a verdict.
#pragma once

#include "compare/checkout.h"
#include "compare/report/report.h"
#include "compare/verdict/blame.h"

namespace tacit::compare {

struct GateSettings {
  bool reuses_base = true;
  Accepts accepts;
  std::function<void(const std::string&)> tell;
};

/// Fills in what was found, and adds to the notes. Throws an Error if nothing could be compared.
void run_gate(Checkout& checkout, const GateSettings& settings, Report& report);

} // namespace tacit::compare
