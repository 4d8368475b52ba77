#include "api/laws/cases.h"

#include "api/search/substitutes.h"

#include <numeric>
#include <ranges>

namespace tacit::api {
namespace {

constexpr uint32_t most_iterations_in_a_state = 300;
constexpr size_t most_bytes_in_a_state = 6000;
constexpr size_t most_bytes_in_a_text = 1500;

/// Whether the sequence is cheap to run many times, and makes no allocation fail.
bool is_fit_for_a_state(const Sequence& sequence) {
  size_t bytes = 0;
  for (const Call& call : sequence) {
    for (const Argument& each : call.arguments) {
      bytes += each.bytes.size() * std::max(call.iterations, 1U);
    }
    if (call.iterations > most_iterations_in_a_state || call.failing_allocation != 0) {
      return false;
    }
  }
  return bytes <= most_bytes_in_a_state;
}

Sequence first_calls(const Sequence& sequence, size_t count) {
  return {sequence.begin(), sequence.begin() + static_cast<ptrdiff_t>(count)};
}

/// A text of characters has no 0, since a result that is compared with it would end there.
Argument plain(const Argument& value, const Value& type) {
  const bool has_characters = type.kind == Kind::string || type.type == "char";
  const size_t element = type.kind == Kind::array ? type.bytes : 1;
  const size_t size = std::min(has_characters ? value.bytes.find('\0') : SIZE_MAX,
                               std::min(value.bytes.size(), most_bytes_in_a_text));
  return {.number = type.is_number()
                        ? number_from_memory(number_in_memory(value.number, type), type)
                    : type.kind == Kind::token ? value.number
                                               : 0,
          .bytes = value.bytes.substr(0, size - size % element),
          .object = value.object};
}

} // namespace

/// One case, while its variables get their values.
class CaseMaker::Draft {
public:
  Draft(CaseMaker& maker, const Plan& plan)
      : maker_(maker), rng_(maker.rng_), interface_(maker.library_.interface), plan_(plan),
        values_(plan.variables.size()) {}

  /// The variables of one call get their values together, as the tests or the search gave them.
  void begin() {
    const Node* anchor = pick_anchor();
    if (anchor == nullptr) {
      return;
    }
    const std::vector<Site>& sites = maker_.sites_[anchor->index];
    if (!maker_.rare_counterexamples_.empty() && rng_.percent(10)) {
      if (!begin_with_surprise(anchor->index)) {
        return;
      }
    } else if (!sites.empty() && rng_.percent(55)) {
      const auto [sequence, call] = rng_.pick(sites);
      state_ = first_calls(*sequence, call + 1);
      if (rng_.percent(40)) {
        maker_.generator_.mutate(state_, maker_.any_state(), {});
      }
      while (!state_.empty() && state_.back().operation != anchor->index) {
        state_.pop_back();
      }
    } else {
      if (const Sequence& sequence = maker_.any_state(); !sequence.empty()) {
        state_ = first_calls(sequence, sequence.size() - rng_.small(sequence.size()));
      }
      if (!maker_.generator_.add_call(state_, anchor->index)) {
        return;
      }
    }
    if (!state_.empty()) {
      take_arguments(*anchor);
      fill_objects(anchor->index);
    }
  }

  /// Changes the state, or has a variable drawn anew.
  void begin_from(const Case& model) {
    state_ = model.state;
    std::ranges::copy(model.values, values_.begin());
    const size_t variable = rng_.below(values_.size() + 1);
    if (variable < values_.size() && model.values[variable].object == no_call) {
      change_literal(variable);
    } else if (variable < values_.size() && rng_.percent(40)) {
      values_[variable].reset();
    } else if (!state_.empty()) {
      change_state();
    }
  }

  /// Has all variables drawn anew, other than the objects.
  void begin_with_objects_of(const Case& model) {
    state_ = model.state;
    for (size_t i = 0; i < values_.size(); ++i) {
      values_[i] =
          model.values[i].object == no_call ? std::nullopt : std::optional(model.values[i]);
    }
  }

  /// Two objects are seldom equal or nearly so, unless one is made as the other was.
  void begin_with_twin(const Case& model, size_t original, size_t twin) {
    state_ = model.state;
    std::ranges::copy(model.values, values_.begin());
    std::vector<CallIndex> all(state_.size());
    std::iota(all.begin(), all.end(), 0);
    values_[twin] = {.object =
                         append_calls(state_, model.state, all).at(model.values[original].object)};
    if (rng_.percent(70)) {
      change_state();
    }
  }

  std::optional<Case> finish() {
    Case made;
    for (size_t i = 0; i < values_.size(); ++i) {
      const std::optional<Argument> value = values_[i] ? values_[i] : draw(i);
      if (!value || !suits(*value, i)) {
        return std::nullopt;
      }
      values_[i] = made.values.emplace_back(plain(*value, *plan_.variables[i].type));
    }
    normalize(state_, interface_);
    made.state = std::move(state_);
    maker_.drop_needless_calls(made);
    return is_fit_for_a_state(made.state) && plan_.covers(made.state)
               ? std::optional(std::move(made))
               : std::nullopt;
  }

private:
  [[nodiscard]] size_t count_variables(const Node& call) const {
    return std::ranges::count(call.operands, Node::Kind::variable,
                              [&](NodeId id) { return plan_.nodes[id].kind; });
  }

  /// The call whose arguments are drawn together: usually the one with the most variables.
  const Node* pick_anchor() {
    std::vector<const Node*> calls;
    for (const Node& node : std::span(plan_.nodes).first(plan_.own_nodes)) {
      if (node.kind == Node::Kind::call && count_variables(node) > 0) {
        calls.push_back(&node);
      }
    }
    return calls.empty()      ? nullptr
           : rng_.percent(25) ? rng_.pick(calls)
                              : std::ranges::max(calls, {}, [&](const Node* each) {
                                  return count_variables(*each);
                                });
  }

  bool begin_with_surprise(uint32_t operation) {
    const Case& counterexample = rng_.pick(maker_.rare_counterexamples_);
    state_ = counterexample.state;
    const CallIndex object =
        counterexample.values.empty() ? no_call : rng_.pick(counterexample.values).object;
    const bool fits = object != no_call &&
                      maker_.exploration_.grammar.fits(state_[object].operation, operation, 0);
    return maker_.generator_.add_call(state_, operation, fits ? object : no_call);
  }

  /// The tests' objects are mostly small. So they get more calls, whose keys may be used again.
  void fill_objects(uint32_t anchor) {
    constexpr size_t most_calls = 6;
    const size_t first = state_.size();
    for (const std::optional<Argument>& value : values_) {
      if (!value || value->object == no_call || rng_.percent(50)) {
        continue;
      }
      const uint32_t producer = state_[value->object].operation;
      for (size_t left = 1 + rng_.below(most_calls); left > 0; --left) {
        if (const std::optional<uint32_t> writer = pick_writer(producer, anchor)) {
          add_unrelated_call(*writer, value->object);
        }
      }
    }
    if (!state_.empty() && rng_.percent(20)) {
      echo_call(static_cast<CallIndex>(state_.size() - 1 - rng_.small(state_.size())));
    }
    for (size_t i = 0; i < values_.size(); ++i) {
      const Value& type = *plan_.variables[i].type;
      if (type.kind == Kind::integer && type.constants.empty() && rng_.percent(30)) {
        values_[i] = {static_cast<int64_t>(rng_.below(most_calls))};
      } else if (sort_of_parameter(type) == Sort::text && first < state_.size() &&
                 rng_.percent(25)) {
        for (const Argument& each : state_[first + rng_.below(state_.size() - first)].arguments) {
          values_[i] = each.bytes.empty() ? values_[i] : Argument{.bytes = each.bytes};
        }
      }
    }
  }

  /// An operation that may change that one's product, and most often one that the tests use so.
  std::optional<uint32_t> pick_writer(uint32_t producer, uint32_t anchor) {
    const Grammar& grammar = maker_.exploration_.grammar;
    const std::vector<uint32_t>& choices =
        rng_.percent(25) ? grammar.users[producer] : maker_.followers_[producer];
    for (int tries = 8; tries > 0; --tries) {
      const uint32_t operation =
          choices.empty() || (tries == 8 && rng_.percent(20)) ? anchor : rng_.pick(choices);
      if (!maker_.is_observer_[operation] && !maker_.library_.usage.disposes(operation) &&
          grammar.fits(producer, operation, 0)) {
        return operation;
      }
    }
    return std::nullopt;
  }

  /// Its other objects are new, since an existing one may already belong to another object.
  void add_unrelated_call(uint32_t operation, CallIndex receiver) {
    Sequence apart;
    if (!maker_.generator_.add_call(apart, operation)) {
      return;
    }
    const CallIndex own = apart.back().arguments[0].object;
    apart.back().arguments[0] = {};
    if (std::ranges::count(apart.back().arguments, own, &Argument::object) == 0) {
      append_calls(state_, apart, std::array{static_cast<CallIndex>(apart.size() - 1)});
      state_.back().arguments[0].object = receiver;
    }
  }

  /// Removes the state's last call, and gives its arguments to the variables.
  void take_arguments(const Node& anchor) {
    const Call call = state_.back();
    const Operation& operation = interface_.operations[call.operation];
    state_.pop_back();
    for (size_t i = 0; i < anchor.operands.size(); ++i) {
      const Node& operand = plan_.nodes[anchor.operands[i]];
      const Value& parameter = operation.parameters[i];
      Argument argument = call.arguments[i];
      if (parameter.length >= 0 && call.arguments[parameter.length].number >= 0) {
        argument.bytes =
            argument.bytes.substr(0, call.arguments[parameter.length].number * parameter.bytes);
      }
      if (operand.kind == Node::Kind::variable && suits(argument, operand.index) &&
          (parameter.is_real == operand.type.value->is_real)) {
        values_[operand.index] = argument;
        if (argument.object == no_call && rng_.percent(25)) {
          change_literal(operand.index);
        }
      }
    }
    cut_a_text();
  }

  /// Makes `s` and `t` in `s + t` by cutting one text in two, so that the whole is a valid input.
  void cut_a_text() {
    for (const Node& sum : plan_.nodes) {
      if (sum.kind != Node::Kind::binary || sum.type.sort != Sort::text ||
          count_variables(sum) != 2 || rng_.percent(25)) {
        continue;
      }
      std::optional<Argument>& first = values_[plan_.nodes[sum.operands[0]].index];
      std::optional<Argument>& second = values_[plan_.nodes[sum.operands[1]].index];
      const std::string whole =
          first.value_or(Argument()).bytes + second.value_or(Argument()).bytes;
      const size_t cut = rng_.below(whole.size() + 1);
      first = {.bytes = whole.substr(0, cut)};
      second = {.bytes = whole.substr(cut)};
    }
  }

  void change_literal(size_t variable) {
    const auto [operation, parameter] = plan_.variables[variable].uses[0];
    Call call{operation, std::vector<Argument>(interface_.operations[operation].parameters.size())};
    call.arguments[parameter] = values_[variable].value_or(Argument());
    maker_.values_.change(call, parameter, state_, maker_.any_state());
    values_[variable] = call.arguments[parameter];
    if (!suits(call.arguments[parameter], variable)) {
      values_[variable].reset();
    }
  }

  /// Keeps each call at its index, since the variables name their objects by index.
  void change_state() {
    const auto index = static_cast<CallIndex>(rng_.below(state_.size()));
    const Operation& operation = interface_.operations[state_[index].operation];
    const size_t parameter = rng_.below(operation.parameters.size() + 1);
    const std::vector<uint32_t>& users = maker_.exploration_.grammar.users[state_[index].operation];
    if (rng_.percent(15)) {
      echo_call(index);
    } else if (parameter < operation.parameters.size() &&
               operation.parameters[parameter].kind != Kind::object) {
      maker_.values_.change(state_[index], parameter, state_, maker_.any_state());
    } else if (!users.empty()) {
      const uint32_t user = rng_.pick(users);
      maker_.generator_.add_call(state_, maker_.is_observer_[user] ? rng_.pick(users) : user,
                                 index);
    }
  }

  /// Makes the call again on the same object, so that two parts get one key, or nearly so.
  void echo_call(CallIndex index) {
    Sequence before = state_;
    if (before[index].arguments.empty() || before[index].arguments[0].object == no_call) {
      return;
    }
    const Argument receiver = std::exchange(before[index].arguments[0], {});
    const CallIndex echo = append_calls(state_, before, {&index, 1}).at(index);
    state_[echo].arguments[0] = receiver;
    Call& changed = state_[rng_.percent(50) ? index : echo];
    const size_t parameter = rng_.below(changed.arguments.size());
    if (interface_.operations[changed.operation].parameters[parameter].kind != Kind::object) {
      maker_.values_.change(changed, parameter, state_, maker_.any_state());
    }
  }

  [[nodiscard]] bool suits(const Argument& value, size_t variable) const {
    const LawVariable& wanted = plan_.variables[variable];
    if (value.is_null || (value.object != no_call) != (wanted.type->kind == Kind::object)) {
      return false;
    }
    if (value.object == no_call) {
      return true;
    }
    const Call& producer = state_[value.object];
    const Operation& operation = interface_.operations[producer.operation];
    const auto fits = [&](LawVariable::Use use) {
      return interface_.fits(operation,
                             interface_.operations[use.operation].parameters[use.parameter]);
    };
    const auto is_taken = [&](const std::optional<Argument>& other) {
      return &other != &values_[variable] && other && other->object == value.object;
    };
    return producer.iterations == 0 && std::ranges::all_of(wanted.uses, fits) &&
           std::ranges::none_of(values_, is_taken);
  }

  std::optional<Argument> draw(size_t variable) {
    const LawVariable& wanted = plan_.variables[variable];
    for (int tries = 4; tries > 0; --tries) {
      const auto [operation, parameter] = rng_.pick(wanted.uses);
      Argument value{.is_null = true};
      if (wanted.type->kind != Kind::object) {
        const bool is_alike =
            interface_.operations[operation].parameters[parameter].is_real == wanted.type->is_real;
        value = is_alike ? maker_.values_.make(operation, parameter, state_) : value;
      } else if (maker_.generator_.add_call(state_, operation)) {
        value = state_.back().arguments[parameter];
        state_.pop_back();
      }
      if (suits(value, variable)) {
        return value;
      }
    }
    return std::nullopt;
  }

  CaseMaker& maker_;
  Random& rng_;
  const Interface& interface_;
  const Plan& plan_;
  Sequence state_;
  std::vector<std::optional<Argument>> values_;
};

CaseMaker::CaseMaker(Exploration& exploration, const Evaluator& evaluator, uint64_t seed)
    : exploration_(exploration), evaluator_(evaluator), library_(exploration.library), rng_(seed),
      generator_(library_, exploration.grammar, exploration.vocabulary, rng_),
      values_(library_, exploration.vocabulary, rng_), sites_(library_.interface.operations.size()),
      followers_(sites_.size()), is_observer_(sites_.size()) {
  for (const Sequence& each : exploration.seeds) {
    add_state(each);
    for (const Call& call : each) {
      if (!call.arguments.empty() && call.arguments[0].object != no_call &&
          !library_.usage.disposes(call.operation)) {
        followers_[each[call.arguments[0].object].operation].push_back(call.operation);
      }
    }
  }
  for (size_t i = 0; i < is_observer_.size(); ++i) {
    is_observer_[i] =
        std::ranges::all_of(library_.interface.operations[i].parameters, [](const Value& each) {
          return each.kind != Kind::object || each.is_const;
        });
  }
}

void CaseMaker::add_state(const Sequence& sequence) {
  if (sequence.empty() || !is_fit_for_a_state(sequence)) {
    return;
  }
  states_.push_back(&sequence);
  for (size_t i = 0; i < sequence.size(); ++i) {
    sites_[sequence[i].operation].push_back({&sequence, i});
  }
}

const Sequence& CaseMaker::any_state() {
  static const Sequence none;
  return states_.empty() ? none : *rng_.pick(states_);
}

void CaseMaker::take_new_states() {
  for (Sequence& each : exploration_.corpus.sequences_from(taken_, INT32_MAX)) {
    add_state(found_.emplace_back(std::move(each)));
    ++taken_;
  }
}

/// What stays is the calls that made the variables' objects, and those that may have changed any
/// object which has to do with these.
void CaseMaker::drop_needless_calls(Case& made) const {
  const Sequence& state = made.state;
  std::vector<bool> is_doomed(state.size(), true);
  std::vector<bool> is_related(state.size());
  for (const Argument& each : made.values) {
    if (each.object != no_call) {
      is_doomed[each.object] = false;
      is_related[each.object] = true;
    }
  }
  const auto objects_of = [](const Call& call) {
    return call.arguments | std::views::transform(&Argument::object) |
           std::views::filter([](CallIndex each) { return each != no_call; });
  };
  for (std::vector<bool> before; std::exchange(before, is_related) != is_related;) {
    for (size_t i = state.size(); i-- > 0;) {
      const uint32_t operation = state[i].operation;
      auto objects = objects_of(state[i]);
      is_related[i] = is_related[i] || std::ranges::any_of(objects, [&](CallIndex each) -> bool {
                        return is_related[each];
                      });
      if (is_related[i] && !is_observer_[operation] && !library_.usage.disposes(operation)) {
        is_doomed[i] = false;
      }
      for (const CallIndex object : objects) {
        is_doomed[object] = is_doomed[object] && is_doomed[i];
        is_related[object] = is_related[object] || !is_doomed[i];
      }
    }
  }
  const std::vector<CallIndex> places = erase_calls(made.state, is_doomed);
  for (Argument& each : made.values) {
    each.object = each.object == no_call ? no_call : places[each.object];
  }
}

std::vector<Case> CaseMaker::make(const Plan& plan, size_t count, std::span<const Case> models) {
  constexpr size_t tries_per_case = 3;
  std::vector<Case> cases;
  for (size_t tries = count * tries_per_case; tries > 0 && cases.size() < count; --tries) {
    Draft draft(*this, plan);
    !models.empty() && rng_.percent(40) ? draft.begin_from(rng_.pick(models)) : draft.begin();
    std::optional<Case> made = draft.finish();
    made = made && rng_.percent(40) ? with_twin(plan, std::move(*made)) : std::move(made);
    if (made && !is_too_risky(made->state)) {
      reuse_keys(plan, cases.emplace_back(std::move(*made)));
    }
  }
  return cases;
}

/// A case that crashes or hangs tests nothing, and takes the time of many that do.
bool CaseMaker::is_too_risky(const Sequence& state) {
  double risk = 0;
  for (const Call& call : state) {
    risk = std::max(risk, evaluator_.risk_of(call.operation));
  }
  return rng_.percent(static_cast<size_t>(100 * risk));
}

/// The tests seldom use a key twice. Only a finished state has just the calls that matter.
void CaseMaker::reuse_keys(const Plan& plan, Case& made) {
  for (size_t i = 0; i < made.values.size() && !made.state.empty(); ++i) {
    if (const Value& type = *plan.variables[i].type;
        sort_of_parameter(type) == Sort::text && type.count == 0 && rng_.percent(25)) {
      made.values[i] = plain({.bytes = values_.text(made.state)}, type);
    }
  }
}

/// It stays as it is, unless an observer takes two of the variables for objects of one type.
std::optional<Case> CaseMaker::with_twin(const Plan& plan, Case made) {
  for (const Node& call : std::span(plan.nodes).first(plan.own_nodes)) {
    if (call.kind != Node::Kind::call || call.operands.size() < 2 || !is_observer_[call.index]) {
      continue;
    }
    const Node& a = plan.nodes[call.operands[0]];
    const Node& b = plan.nodes[call.operands[1]];
    if (a.kind == Node::Kind::variable && b.kind == a.kind && a.index != b.index &&
        a.type.sort == Sort::object && a.type.value->type == b.type.value->type) {
      made.values[b.index] = made.values[a.index];
      drop_needless_calls(made);
      Draft draft(*this, plan);
      draft.begin_with_twin(made, a.index, b.index);
      return draft.finish();
    }
  }
  return made;
}

std::vector<Case> CaseMaker::vary(const Plan& plan, size_t count, std::span<const Case> models) {
  std::vector<Case> cases;
  for (size_t tries = models.empty() ? 0 : count; tries > 0; --tries) {
    Draft draft(*this, plan);
    draft.begin_from(rng_.pick(models));
    if (std::optional<Case> made = draft.finish()) {
      cases.push_back(std::move(*made));
    }
  }
  return cases;
}

std::vector<Case> CaseMaker::with_other_values(const Case& model, size_t call, size_t count) {
  std::vector<Case> cases(count, model);
  for (Case& each : cases) {
    Call& changed = each.state[call];
    for (size_t i = 0; i < changed.arguments.size(); ++i) {
      if (library_.operation_of(changed).parameters[i].kind != Kind::object &&
          changed.arguments[i].object == no_call) {
        changed.arguments[i] = values_.make(changed.operation, i, any_state());
      }
    }
    normalize(each.state, library_.interface);
  }
  std::erase(cases, model);
  return cases;
}

std::vector<Case> CaseMaker::with_other_variables(const Plan& plan, const Case& model,
                                                  size_t count) {
  std::vector<Case> cases;
  for (; count > 0; --count) {
    Draft draft(*this, plan);
    draft.begin_with_objects_of(model);
    if (std::optional<Case> made = draft.finish(); made && made->values != model.values) {
      cases.push_back(std::move(*made));
    }
  }
  return cases;
}

/// A call of the operation with that call's arguments. Nothing if it needs other objects.
std::optional<Call> CaseMaker::imitate(const Sequence& state, size_t call,
                                       uint32_t operation) const {
  Call imitation = with_literals_of(state[call], operation, library_);
  auto offered = state[call].arguments.begin();
  for (size_t i = 0; const Value& each : library_.interface.operations[operation].parameters) {
    if (each.kind == Kind::object && is_input(each)) {
      offered = std::find_if(offered, state[call].arguments.end(), [&](const Argument& argument) {
        return argument.object != no_call &&
               exploration_.grammar.fits(state[argument.object].operation, operation, i);
      });
      if (offered == state[call].arguments.end()) {
        return std::nullopt;
      }
      imitation.arguments[i] = {.object = offered++->object};
    }
    ++i;
  }
  return imitation;
}

std::vector<Case> CaseMaker::with_other_functions(const Case& model, size_t call, size_t count) {
  const Operation& own = library_.operation_of(model.state[call]);
  const auto takes_it = [&](const std::vector<Argument>& arguments) {
    return std::ranges::count(arguments, call, &Argument::object) > 0;
  };
  const bool is_needed =
      takes_it(model.values) || std::ranges::any_of(model.state, takes_it, &Call::arguments);
  const auto may_replace = [&](uint32_t index) {
    const Operation& other = library_.interface.operations[index];
    if (other.callee == own.callee || other.variadic_id != 0 || library_.usage.disposes(index)) {
      return false;
    }
    const Value* product = product_of(other);
    return is_needed ? product != nullptr && product->type == product_of(own)->type &&
                           product->kind == product_of(own)->kind && !product->is_const
                     : !is_observer_[index];
  };
  std::vector<Case> cases;
  for (const uint32_t index : exploration_.grammar.callable | std::views::filter(may_replace)) {
    if (std::optional<Call> imitation = imitate(model.state, call, index)) {
      Case& each = cases.emplace_back(model);
      each.state[call] = std::move(*imitation);
      normalize(each.state, library_.interface);
    }
  }
  while (cases.size() > count) {
    cases.erase(cases.begin() + static_cast<ptrdiff_t>(rng_.below(cases.size())));
  }
  return cases;
}

std::vector<int64_t> CaseMaker::usual_numbers(uint32_t operation, size_t parameter) const {
  std::map<int64_t, size_t> counts;
  for (const auto& [seed, call] : exploration_.grammar.examples[operation]) {
    ++counts[(*seed)[call].arguments[parameter].number];
  }
  const auto keys = std::views::keys(counts);
  std::vector<int64_t> numbers(keys.begin(), keys.end());
  std::ranges::stable_sort(numbers, std::greater(), [&](int64_t each) { return counts[each]; });
  return numbers;
}

} // namespace tacit::api
