#include "api/model/usage.h"

#include "base/text.h"

#include <algorithm>
#include <bit>

namespace tacit::api {
namespace {

constexpr size_t max_literals = 48;

/// Adds the constants with the same prefix, taking the longest prefix up to a `_` that a few of
/// them share.
void add_family(const std::string& member, const Interface& interface, ParameterUsage& usage) {
  constexpr size_t fewest = 3;
  std::vector<std::pair<std::string, int64_t>> family;
  for (size_t end = member.rfind('_');
       family.size() < fewest && end != std::string::npos && end > 0;
       end = member.rfind('_', end - 1)) {
    family.clear();
    std::ranges::copy_if(interface.constants, std::back_inserter(family), [&](const auto& each) {
      return each.first.starts_with(member.substr(0, end + 1));
    });
  }
  family.emplace_back(*interface.constants.find(member));
  for (const auto& each : family) {
    if (std::ranges::count(usage.constants, each) == 0) {
      usage.constants.push_back(each);
    }
  }
}

void find_constants(const Value& parameter, const Interface& interface, ParameterUsage& usage) {
  for (const std::string& name : parameter.constants) {
    if (parameter.kind == Kind::integer && interface.constants.contains(name)) {
      add_family(name, interface, usage);
    }
  }
  const auto bits = std::ranges::count_if(usage.constants, [](const auto& each) {
    return std::has_single_bit(static_cast<uint64_t>(each.second));
  });
  usage.takes_flags =
      bits >= 2 && 2 * bits >= std::ssize(usage.constants) &&
      std::ranges::count(usage.constants, 3, [](auto& each) { return each.second; }) == 0;
}

/// What may be done to an object that has another holder may be done to one that has none.
uint8_t with_holders_dropped(uint8_t relations) {
  return relations | relations >> abi::has_other_holder;
}

/// If an object need not lead to the one that takes it, then one that does closes a cycle. A test
/// may do that to see that the library survives.
uint8_t without_cycles(uint8_t relations) {
  return (relations & 1U) != 0 ? relations & ~(1U << abi::reaches_first) : relations;
}

} // namespace

Usage::Usage(const Interface& interface, std::span<const Sequence> processes)
    : interface_(interface), operations_(interface.operations.size()),
      frees_(interface.operations.size()) {
  for (size_t i = 0; i < operations_.size(); ++i) {
    const Operation& operation = interface.operations[i];
    for (const Value& parameter : operation.parameters) {
      ParameterUsage& usage = operations_[i].parameters.emplace_back();
      find_constants(parameter, interface, usage);
      const bool is_extra =
          operation.variadic_id != 0 && operations_[i].parameters.size() > operation.required;
      usage.takes_null = is_extra && parameter.is_tested_for_null && may_be_null(parameter);
    }
  }
  std::set<std::string> outputs;
  for (const Sequence& process : processes) {
    add(process);
    for_each_first_use(process, [&](const std::string& type, uint32_t operation, size_t parameter) {
      const Operation& first = interface.operations[operation];
      if (parameter == 0 && !first.parameters[0].is_const && !interface.is_cxx) {
        initializers_[type].insert(first.id);
      } else {
        outputs.insert(type);
      }
    });
  }
  std::erase_if(initializers_, [&](const auto& each) { return outputs.contains(each.first); });
  // An operation that omits default arguments gets the usage of the full one.
  std::map<uint64_t, size_t> wholes;
  for (size_t i = 0; i < operations_.size(); ++i) {
    const size_t count = operations_[i].parameters.size();
    operations_[i] = operations_[wholes.emplace(interface.operations[i].id, i).first->second];
    operations_[i].parameters.resize(count);
  }
}

void Usage::add_literal(ParameterUsage& usage, const Value& parameter, const Argument& argument) {
  usage.takes_null = usage.takes_null || argument.is_null;
  if (parameter.kind == Kind::object || argument.is_null ||
      std::ranges::count(usage.literals, argument) > 0) {
    return;
  }
  if (usage.literals.size() < max_literals) {
    usage.literals.push_back(argument);
  } else if (const size_t place = base::mix_hash(0, ++literals_seen_) % (4 * max_literals);
             place < max_literals) {
    usage.literals[place] = argument;
  }
}

void Usage::add(const Sequence& process) {
  std::vector<ParameterUsage*> last_uses(process.size());
  for (const Call& call : process) {
    OperationUsage& usage = operations_[call.operation];
    ++usage.calls;
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      const Argument& argument = call.arguments[i];
      if (argument.object == no_call) {
        add_literal(usage.parameters[i], interface_.operations[call.operation].parameters[i],
                    argument);
        continue;
      }
      ++usage.parameters[i].objects;
      const Call& producer = process[argument.object];
      const auto is_literal = [](const Argument& each) { return each.object == no_call; };
      const bool is_text = product_of(interface_.operations[producer.operation])->is_text;
      if (is_text || std::ranges::all_of(producer.arguments, is_literal) ||
          may_dispose(call.operation)) {
        ++usage.parameters[i].owned;
        last_uses[argument.object] = &usage.parameters[i];
      }
    }
  }
  for (ParameterUsage* each : last_uses) {
    if (each != nullptr) {
      ++each->final_uses;
    }
  }
}

bool Usage::may_dispose(size_t operation) const {
  const Operation& each = interface_.operations[operation];
  return each.form == Form::function && each.obstacle.empty() && each.parameters.size() == 1 &&
         each.parameters[0].passing == Passing::pointer && !each.parameters[0].is_const &&
         (each.result.kind == Kind::nothing || each.result.is_number());
}

bool Usage::disposes(size_t operation) const {
  if (!may_dispose(operation)) {
    return false;
  }
  const ParameterUsage& usage = operations_[operation].parameters[0];
  return interface_.operations[operation].header.empty() ||
         (frees_[operation] && usage.final_uses > 0 && 2 * usage.final_uses >= usage.owned);
}

bool Usage::consumes(size_t operation, size_t parameter) const {
  constexpr uint64_t fewest = 3;
  const Operation& each = interface_.operations[operation];
  const ParameterUsage& usage = operations_[operation].parameters[parameter];
  const Value& value = each.parameters[parameter];
  return disposes(operation) ||
         (parameter > 0 && each.parameters[0].kind == Kind::object &&
          value.passing == Passing::pointer && !value.is_const && usage.owned >= fewest &&
          usage.final_uses == usage.owned && !initializers_.contains(value.type) &&
          value.kind == Kind::object && each.result.kind != Kind::object &&
          value.type == each.parameters[0].type);
}

bool Usage::may_link(size_t operation, size_t parameter) const {
  const std::vector<Value>& parameters = interface_.operations[operation].parameters;
  const auto is_linkable = [&](const Value& each) {
    const bool is_receiver = each.name == "this";
    return each.kind == Kind::object && !each.is_const && each.type != "FILE" &&
           (each.passing == Passing::pointer || is_receiver);
  };
  constexpr size_t most_reported = 64 / abi::relation_bits;
  return parameter < most_reported && is_linkable(parameters[parameter]) &&
         std::ranges::count_if(parameters, is_linkable) > 1;
}

uint8_t Usage::allowed_relations(size_t operation, size_t parameter) const {
  const ParameterUsage& usage = operations_[operation].parameters[parameter];
  if (!may_link(operation, parameter)) {
    return 0;
  }
  return !has_replays_ ? abi::any_relation
                       : with_holders_dropped(usage.relations) |
                             (usage.effective_relations == 0 ? abi::plain_relations : 0);
}

bool Usage::is_vouched_for(const Call& call, const CallOutcome& made) const {
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    if (!made.was_made() || !may_link(call.operation, i) || call.arguments[i].object == no_call) {
      continue;
    }
    const uint8_t shown = without_cycles(
        with_holders_dropped(operations_[call.operation].parameters[i].effective_relations));
    if (shown == 0 ? made.relation_of(i) != 0 || !made.has_linked
                   : (shown >> made.relation_of(i) & 1U) == 0) {
      return false;
    }
  }
  return true;
}

bool Usage::may_add_twice(const Call& call, const CallOutcome& made) const {
  size_t others = 0;
  size_t held = 0;
  for (size_t i = 0; i < call.arguments.size() && made.relations != 0; ++i) {
    if (may_link(call.operation, i) && call.arguments[i].object != no_call) {
      ++others;
      held += (made.relation_of(i) & abi::is_reached_from_first) != 0 ? 1 : 0;
    }
  }
  return held > 0 && held + 1 == others && made.has_linked && !is_vouched_for(call, made);
}

Usage Usage::refined_by(std::span<const Replay> replays) const {
  Usage refined = *this;
  refined.has_replays_ = true;
  for (const auto& [test, outcome] : replays) {
    refined.learn(test, outcome);
  }
  return refined;
}

/// A replay lacks the pointers that a test has set in its own structs.
bool Usage::is_linked_by_hand(const Sequence& test, const Call& call) const {
  return std::ranges::any_of(call.arguments, [&](const Argument& argument) {
    if (argument.object == no_call) {
      return false;
    }
    const Operation& maker = interface_.operations[test[argument.object].operation];
    return maker.form == Form::declaration &&
           std::ranges::any_of(interface_.operations, [&](const Operation& each) {
             return each.form == Form::setter && each.parameters[0].type == maker.result.type &&
                    each.parameters[1].kind == Kind::object;
           });
  });
}

void Usage::learn(const Sequence& test, const Outcome& outcome) {
  for (size_t call = 0; call < outcome.calls.size(); ++call) {
    const uint32_t operation = test[call].operation;
    const CallOutcome& made = outcome.calls[call];
    frees_[operation] = frees_[operation] || made.has_freed;
    if (!made.was_made() || is_linked_by_hand(test, test[call])) {
      continue;
    }
    for (size_t i = 0; i < test[call].arguments.size(); ++i) {
      if (test[call].arguments[i].object != no_call && may_link(operation, i)) {
        ParameterUsage& usage = operations_[operation].parameters[i];
        usage.relations |= 1U << made.relation_of(i);
        usage.effective_relations |= (made.has_written ? 1U : 0U) << made.relation_of(i);
      }
    }
  }
}

void Usage::for_each_first_use(
    const Sequence& sequence,
    const std::function<void(const std::string& type, uint32_t, size_t parameter)>& visit) const {
  std::vector<bool> is_used(sequence.size());
  for (const Call& call : sequence) {
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      const CallIndex object = call.arguments[i].object;
      if (object == no_call || is_used[object] ||
          interface_.operations[call.operation].form == Form::setter) {
        continue;
      }
      is_used[object] = true;
      if (const Operation& maker = interface_.operations[sequence[object].operation];
          maker.form == Form::declaration) {
        visit(maker.result.type, call.operation, i);
      }
    }
  }
}

bool Usage::initializes_structs_first(const Sequence& sequence) const {
  bool is_right = true;
  for_each_first_use(sequence, [&](const std::string& type, uint32_t operation, size_t parameter) {
    const auto known = initializers_.find(type);
    is_right = is_right &&
               (known == initializers_.end() ||
                (parameter == 0 && known->second.contains(interface_.operations[operation].id)));
  });
  return is_right;
}

} // namespace tacit::api
