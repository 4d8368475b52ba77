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
  // If its premise is seldom true, most cases should be like those in which it was.
  const size_t varied = !examples_.empty() && 4 * held_ < tried() ? count / 2 : 0;
  std::vector<Case> cases = context_->cases.make(plan_, count - varied, examples_);
  std::ranges::move(context_->cases.vary(plan_, varied, examples_), std::back_inserter(cases));
  const auto is_needless = [&](const Case& each) {
    return !plan_.covers(each.state) || !seen_.insert(hash_of_case(each)).second;
  };
  std::erase_if(cases, is_needless);
  // A premise is chosen by the examples, so those must be ordinary cases, and must come first.
  const size_t ordinary = cases.size();
  if (held_ >= most_examples / 2) {
    std::vector<Case> attacks = context_->cases.vary(plan_, count / 4, attacks_);
    std::ranges::copy(attacks_ | std::views::drop(std::exchange(attacks_made_, attacks_.size())),
                      std::back_inserter(attacks));
    std::erase_if(attacks, is_needless);
    std::ranges::move(attacks, std::back_inserter(cases));
  }
  const std::vector<Evaluation> evaluations = context_->evaluator.evaluate(plan_, cases);
  std::vector<Case> broken;
  for (size_t i = 0; i < cases.size(); ++i) {
    const Verdict verdict = verdict_of(plan_, evaluations[i]);
    if (verdict == Verdict::broken) {
      broken.push_back(std::move(cases[i]));
    } else if (verdict == Verdict::held && i < ordinary) {
      states_.insert(hash_of(cases[i].state));
      const auto operations = cases[i].state | std::views::transform(&Call::operation);
      for (const uint32_t each : std::set(operations.begin(), operations.end())) {
        ++held_with_[each];
      }
      examples_.resize(std::min(++held_, most_examples));
      examples_[(held_ - 1) % most_examples] = std::move(cases[i]);
    }
  }
  return broken;
}

double Verdicts::broken_share() const {
  return held.empty() ? 1
                      : static_cast<double>(broken.size()) /
                            static_cast<double>(held.size() + broken.size());
}

Verdicts LawTester::try_out(std::vector<Case> cases) const {
  Verdicts found;
  for (size_t i = 0; const Evaluation& each : context_->evaluator.evaluate(plan_, cases)) {
    if (const Verdict verdict = verdict_of(plan_, each); verdict != Verdict::untested) {
      (verdict == Verdict::held ? found.held : found.broken).push_back(std::move(cases[i]));
    }
    ++i;
  }
  return found;
}

void LawTester::attack_with(std::span<const Case> cases) {
  attacks_.insert(attacks_.end(), cases.begin(), cases.end());
}

double LawTester::share_with(uint32_t operation) const {
  const auto found = held_with_.find(operation);
  return found == held_with_.end()
             ? 0
             : static_cast<double>(found->second) / static_cast<double>(held_);
}

bool LawTester::is_counterexample(const Case& each) const {
  const Library& library = context_->library;
  if (!plan_.covers(each.state)) {
    return false;
  }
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

Case LawTester::shrink_while(Case broken, const std::function<bool(const Case&)>& is_wanted,
                             double seconds) const {
  const auto keep_if_wanted = [&](const Sequence& sequence) {
    std::optional<Case> smaller = as_case(sequence, plan_);
    if (!smaller || (*smaller != broken && !is_wanted(*smaller))) {
      return false;
    }
    broken = std::move(*smaller);
    return true;
  };
  api::shrink(as_sequence(broken, plan_, context_->library.interface), context_->library,
              keep_if_wanted, seconds);
  return broken;
}

/// A step seldom leads to misuse, and to rule that out takes many runs. So it is done once, at the
/// end, and for each step only if that fails.
Case LawTester::shrink(const Case& counterexample, double seconds) const {
  const auto breaks = [&](const Case& each) {
    return plan_.covers(each.state) && !try_out({each}).broken.empty();
  };
  const auto is_valid = [&](const Case& each) { return is_counterexample(each); };
  Case smallest = shrink_while(counterexample, breaks, seconds / 2);
  return is_valid(smallest) ? smallest : shrink_while(counterexample, is_valid, seconds / 2);
}

} // namespace tacit::api
