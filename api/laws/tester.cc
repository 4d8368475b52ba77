#include "api/laws/tester.h"

#include "api/search/shrinking.h"
#include "api/search/validity.h"
#include "base/text.h"

#include <ranges>

namespace tacit::api {
namespace {

constexpr size_t most_examples = 40;

uint64_t hash_of_case(const Case& each) {
  return base::mix_hash(hash_of(each.state), hash_of({{.arguments = each.values}}));
}

/// For the shrinker: the state, and then a call for each variable that only holds its value.
Sequence as_sequence(const Case& each, const Plan& plan, const Interface& interface) {
  Sequence sequence = each.state;
  for (size_t i = 0; i < each.values.size(); ++i) {
    const auto [operation, parameter] = plan.variables[i].uses[0];
    sequence.push_back(
        {operation, std::vector<Argument>(interface.operations[operation].parameters.size())});
    sequence.back().arguments[parameter] = each.values[i];
  }
  return sequence;
}

/// Nothing if the shrinker has dropped one of those calls.
std::optional<Case> as_case(const Sequence& sequence, const Plan& plan) {
  if (sequence.size() < plan.variables.size()) {
    return std::nullopt;
  }
  Case each{{sequence.begin(), sequence.end() - std::ssize(plan.variables)}};
  for (const LawVariable& variable : plan.variables) {
    const Call& call = sequence[each.state.size() + each.values.size()];
    if (call.operation != variable.uses[0].operation) {
      return std::nullopt;
    }
    const Argument& value = each.values.emplace_back(call.arguments[variable.uses[0].parameter]);
    if (variable.type->kind == Kind::object ? value.object >= each.state.size()
                                            : value.object != no_call || value.is_null) {
      return std::nullopt;
    }
  }
  return each;
}

/// Most sequences free all their memory if each object is released in turn, and those that were
/// given to another object last. Trying that takes one run, and the full search takes very many.
bool has_plain_cleanup(Sequence calls, Runner& judge, const Library& library) {
  const Outcome outcome = judge.run(calls);
  std::vector<CallIndex> objects;
  for (CallIndex i = 0; i < outcome.calls.size(); ++i) {
    for (const Argument& each : calls[i].arguments | std::views::drop(1)) {
      std::ranges::stable_partition(objects,
                                    [&](CallIndex object) { return object != each.object; });
    }
    if (outcome.calls[i].is_new_block) {
      objects.insert(objects.begin(), i);
    }
  }
  const std::vector<Operation>& operations = library.interface.operations;
  for (const CallIndex object : objects) {
    const auto disposal = std::ranges::find_if(operations, [&](const Operation& each) {
      return library.usage.disposes(&each - operations.data()) &&
             library.interface.fits(library.operation_of(calls[object]), each.parameters[0]);
    });
    if (disposal != operations.end()) {
      calls.push_back({static_cast<uint32_t>(disposal - operations.begin()), {{.object = object}}});
    }
  }
  const Outcome after = judge.run(calls, {.rounds = 2, .limit = time_for(outcome)});
  return after.ended_well() && after.live_blocks == 0;
}

} // namespace

std::vector<Case> LawTester::test(size_t count) {
  std::vector<Case> cases = context_->cases.make(plan_, count, examples_);
  std::erase_if(cases, [&](const Case& each) { return !seen_.insert(hash_of_case(each)).second; });
  const std::vector<Evaluation> evaluations = context_->evaluator.evaluate(plan_, cases);
  std::vector<Case> broken;
  for (size_t i = 0; i < cases.size(); ++i) {
    const Verdict verdict = verdict_of(plan_, evaluations[i]);
    if (verdict == Verdict::broken) {
      broken.push_back(std::move(cases[i]));
    } else if (verdict == Verdict::held) {
      states_.insert(hash_of(cases[i].state));
      examples_.resize(std::min(++held_, most_examples));
      examples_[(held_ - 1) % most_examples] = std::move(cases[i]);
    }
  }
  return broken;
}

bool LawTester::is_counterexample(const Case& each) const {
  const Library& library = context_->library;
  const Evaluation alone = context_->evaluator.evaluate(plan_, {&each, 1}, {paints[1]})[0];
  if (verdict_of(plan_, alone) != Verdict::broken) {
    return false;
  }
  Sequence calls = context_->evaluator.calls_of(plan_, each, alone);
  Runner& judge = context_->runner;
  drop_unmade_calls(calls, judge.run(calls));
  Sequence whole = calls;
  return library.usage.initializes_structs_first(calls) && is_steady(calls, judge) &&
         (has_plain_cleanup(calls, judge, library) || add_cleanup(whole, judge, library)) &&
         context_->is_admitted(calls);
}

Case LawTester::shrink(Case counterexample, double seconds) const {
  const auto is_wanted = [&](const Sequence& sequence) {
    std::optional<Case> smaller = as_case(sequence, plan_);
    if (!smaller || (*smaller != counterexample && !is_counterexample(*smaller))) {
      return false;
    }
    counterexample = std::move(*smaller);
    return true;
  };
  api::shrink(as_sequence(counterexample, plan_, context_->library.interface), context_->library,
              is_wanted, seconds);
  return counterexample;
}

} // namespace tacit::api
