// Many libraries have a few functions that make odd objects, such as raw text or a reference, for
// which their laws do not hold. No observer may show that, so no premise can say it. Each call of a
// counterexample is therefore changed, to see whether its function is the cause: the law must still
// break with other arguments, and must mostly hold with other functions.
#include "api/laws/exceptions.h"

namespace tacit::api {
namespace {

constexpr size_t tries_of_values = 16;
constexpr size_t tries_of_functions = 40;
constexpr double least_share_of_values = 0.3;
constexpr double most_share_of_functions = 0.5;
/// A law says too little if it leaves out a function that more of its states need.
constexpr double most_share_of_states = 0.5;

bool depends_on_values(const LawTester& tester, const Case& counterexample, CaseMaker& cases) {
  const auto mends = [&](std::vector<Case> changed) {
    return tester.try_out(std::move(changed)).broken_share() < least_share_of_values;
  };
  for (size_t call = 0; call < counterexample.state.size(); ++call) {
    if (mends(cases.with_other_values(counterexample, call, tries_of_values))) {
      return true;
    }
  }
  return mends(cases.with_other_variables(tester.plan(), counterexample, tries_of_values));
}

} // namespace

std::optional<Culprit> find_culprit(const LawTester& tester, const Case& counterexample,
                                    LawContext& context) {
  if (depends_on_values(tester, counterexample, context.cases)) {
    return std::nullopt;
  }
  std::optional<Culprit> best;
  double least_doubt = 0;
  for (size_t call = 0; call < counterexample.state.size(); ++call) {
    const uint32_t operation = counterexample.state[call].operation;
    if (!is_public_function(context.library.interface.operations[operation]) ||
        tester.share_with(operation) > most_share_of_states) {
      continue;
    }
    Verdicts others = tester.try_out(
        context.cases.with_other_functions(counterexample, call, tries_of_functions));
    const double doubt = others.broken_share() + tester.share_with(operation);
    if (others.broken_share() < most_share_of_functions && (!best || doubt < least_doubt)) {
      best = {operation, std::move(others.broken)};
      least_doubt = doubt;
    }
  }
  return best;
}

} // namespace tacit::api
