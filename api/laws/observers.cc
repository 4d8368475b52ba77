#include "api/laws/observers.h"

#include "api/code/literals.h"
#include "base/text.h"

#include <fmt/core.h>

#include <numeric>
#include <ranges>

namespace tacit::api {
namespace {

constexpr size_t cases_per_function = 14;
constexpr size_t most_trial_rounds = 10;
constexpr size_t objects_per_sample = 48;
constexpr size_t most_inputs = 5;

bool is_worth_a_law(const Operation& operation, bool disposes) {
  const bool is_operator =
      operation.callee.starts_with("operator") && operation.callee != spec::subscript_name;
  return operation.obstacle.empty() && !operation.header.empty() && !disposes && !is_operator &&
         !operation.has_mutable_twin && operation.variadic_id == 0 &&
         operation.form != Form::setter && operation.form != Form::conversion &&
         operation.form != Form::declaration && operation.parameters.size() <= operation.required;
}

/// Old code takes `char *` for a text that it only reads.
bool is_given_text(const Value& parameter, const ParameterUsage& usage) {
  return parameter.type == "char" && parameter.length < 0 && !usage.literals.empty() &&
         std::ranges::all_of(
             usage.literals,
             [](const Argument& each) {
               return !each.bytes.empty() && each.bytes == base::printable(each.bytes);
             });
}

bool is_handed_out(const Value& type, const Interface& interface) {
  return std::ranges::any_of(interface.operations, [&](const Operation& each) {
    return is_public_function(each) && interface.fits(each, type);
  });
}

std::string family_of(const Operation& operation) {
  return operation.name + (operation.form == Form::method ? operation.parameters[0].type : "");
}

} // namespace

spec::Law law_of(Declarations variables, std::string_view text) {
  spec::Law law = spec::parse_law(text);
  law.declarations = std::move(variables);
  return law;
}

std::string fill_in(std::string_view pattern, const Texts& terms) {
  std::string text;
  for (const std::string& term : terms) {
    const size_t hole = pattern.find("{}");
    text.append(pattern.substr(0, hole)).append(term);
    pattern.remove_prefix(hole + 2);
  }
  return text.append(pattern);
}

std::pair<Datum, size_t> commonest(std::span<const Datum> values) {
  std::map<uint64_t, size_t> counts;
  std::pair<Datum, size_t> best;
  for (const Datum& each : values) {
    if (each.is_known() && ++counts[each.hash()] > best.second) {
      best = {each, best.second + 1};
    }
  }
  return best;
}

size_t count_distinct(std::span<const Datum> values) {
  std::set<uint64_t> hashes;
  for (const Datum& each : values | std::views::filter(&Datum::is_known)) {
    hashes.insert(each.hash());
  }
  return hashes.size();
}

size_t Function::count_inputs(Sort sort) const {
  return std::ranges::count(
      inputs, sort, [&](size_t each) { return sort_of_parameter(operation->parameters[each]); });
}

size_t Function::receiver() const {
  size_t first = 0;
  while (first < inputs.size() && sort(first) != Sort::object) {
    ++first;
  }
  return first;
}

std::string Function::call(const Texts& given) const {
  Texts all = arguments;
  for (size_t i = 0; i < given.size(); ++i) {
    all[inputs[i]] = given[i].empty() ? all[inputs[i]] : given[i];
  }
  const std::string name = spec::law_name(callee_of(*operation));
  if (operation->form != Form::method && operation->form != Form::getter) {
    return fmt::format("{}({})", name, base::join(all, ", "));
  }
  const std::string member = all[0] + (has_arrow ? "->" : ".") + name;
  return operation->form == Form::getter
             ? member
             : fmt::format("{}({})", member, base::join({all.begin() + 1, all.end()}, ", "));
}

Texts Function::variable_names() const {
  const auto names = variables | std::views::transform(&spec::Law::Declaration::name);
  return {names.begin(), names.end()};
}

std::string Observer::of(const std::string& object) const {
  Texts given = inputs;
  given[0] = object;
  return function->call(given);
}

bool Observer::is_count() const {
  constexpr size_t fewest_values = 3;
  constexpr int most = 500;
  return function->value.sort == Sort::number && function->value.value->kind == Kind::integer &&
         function->inputs.size() == 1 && power >= fewest_values && largest >= 0 && largest < most;
}

bool Observer::is_flag() const {
  return largest == 1 && function->inputs.size() == 1 &&
         function->value.value->kind != Kind::enumeration;
}

std::vector<const Observer*> TypeObservers::best_observers(size_t most) const {
  std::vector<const Observer*> found;
  for (const Observer& each : observers) {
    if (each.function->value.sort != Sort::object && found.size() < most && each.power > 1 &&
        (found.empty() || 2 * each.power >= found[0]->power)) {
      found.push_back(&each);
    }
  }
  return found;
}

FunctionCatalog::FunctionCatalog(LawContext& context, const std::function<bool(size_t)>& has_time)
    : context_(context), names_(context.library.interface) {
  const Library& library = context.library;
  std::vector<uint32_t> order(library.interface.operations.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](uint32_t each) {
    return !is_worth_a_law(library.interface.operations[each], library.usage.disposes(each));
  });
  std::ranges::stable_sort(order, std::greater(), [&](uint32_t each) {
    const bool is_quick = std::ranges::count(library.interface.operations[each].parameters,
                                             Kind::object, &Value::kind) == 0;
    return std::pair(is_quick, library.usage.of(each).calls);
  });
  std::map<std::string, size_t> namesakes;
  std::map<uint32_t, size_t> earlier_namesakes;
  for (const uint32_t each : order) {
    earlier_namesakes[each] = namesakes[family_of(library.interface.operations[each])]++;
  }
  std::ranges::stable_sort(order, {}, [&](uint32_t each) { return earlier_namesakes[each]; });
  for (size_t i = 0; i < order.size() && has_time(i); ++i) {
    if (std::optional<Function> function = describe(order[i]); function && try_out(*function)) {
      functions_.push_back(std::move(*function));
    }
  }
}

std::string FunctionCatalog::fresh_name(const Declarations& taken, std::string_view model) const {
  const auto is_free = [&](const std::string& name) {
    return std::ranges::count(taken, name, &spec::Law::Declaration::name) == 0;
  };
  Names names = names_;
  std::string name = names.fresh(model, "x");
  while (!is_free(name)) {
    name = names.fresh(model, "x");
  }
  return name;
}

std::string FunctionCatalog::constant(const Datum& number, const Value& type,
                                      const ParameterUsage& usage) const {
  const std::optional<int64_t> bits = number.kind == Datum::Kind::number && !type.is_real
                                          ? bits_for(number.number, type)
                                          : std::nullopt;
  const std::string named =
      bits ? number_literal(*bits, type, context_.library.interface, usage) : "";
  // Many constants stand for "no flag is set", so 0 keeps its digit.
  const bool is_nameless =
      bits == 0 && type.kind == Kind::integer && !type.constants.contains(named);
  return !named.empty() && !is_nameless && std::isalpha(static_cast<unsigned char>(named[0])) != 0
             ? named
             : api::describe(number);
}

Texts FunctionCatalog::constants_for(const Function& function, size_t input) const {
  const Value& parameter = function.input(input);
  const ParameterUsage& usage =
      context_.library.usage.of(function.index).parameters[function.inputs[input]];
  constexpr size_t most_of_tests = 8;
  std::vector<int64_t> numbers =
      context_.cases.usual_numbers(function.index, function.inputs[input]);
  numbers.resize(std::min(numbers.size(), most_of_tests));
  Texts texts;
  const auto add = [&](const Datum& number) {
    const std::string text = constant(number, parameter, usage);
    if (bits_for(number.number, parameter) && std::isfinite(number.number) &&
        std::ranges::count(texts, text) == 0) {
      texts.push_back(text);
    }
  };
  for (const int64_t each : numbers) {
    add(number_of(each, parameter));
  }
  for (const int each : {0, 1, -1}) {
    add(Datum::of(each));
  }
  return texts;
}

std::optional<Function> FunctionCatalog::describe(uint32_t index) const {
  const Interface& interface = context_.library.interface;
  const Operation& operation = interface.operations[index];
  Function function{.operation = &operation, .index = index};
  function.has_arrow = operation.form == Form::getter && !interface.is_cxx &&
                       is_handed_out(operation.parameters[0], interface);
  // If the function has a result of its own, a buffer that it takes is an input.
  const bool has_own_value = product_of(operation) != nullptr && !operation.result.is_text;
  std::vector<bool> is_blank;
  for (size_t i = 0; i < operation.parameters.size(); ++i) {
    const Value& each = operation.parameters[i];
    const ParameterUsage& usage = context_.library.usage.of(index).parameters[i];
    const Sort sort = sort_of_parameter(each);
    const bool is_optional =
        usage.takes_null && (sort == Sort::nothing ||
                             (sort == Sort::object && i > 0 && !is_handed_out(each, interface)));
    is_blank.push_back(can_leave_blank(operation, i) && !is_given_text(each, usage) &&
                       !(has_own_value && each.is_text && is_input(each)));
    function.arguments.emplace_back(is_blank[i] ? "_" : is_optional ? "NULL" : "");
    if (is_blank[i] || is_optional) {
      continue;
    }
    const bool is_handle = sort == Sort::item && usage.objects > 0;
    if (sort == Sort::nothing || is_handle || each.type == "FILE" ||
        function.inputs.size() == most_inputs) {
      return std::nullopt;
    }
    function.inputs.push_back(i);
    const bool is_unnamed = each.name.empty() || each.name == "this";
    function.variables.push_back(
        {declared_type(each), fresh_name(function.variables, !is_unnamed          ? each.name
                                                             : sort == Sort::text ? "text"
                                                                                  : each.type)});
    if (sort == Sort::number) {
      function.arguments[i] = constants_for(function, function.inputs.size() - 1)[0];
    }
  }
  function.value = value_of_call(operation, output_of(operation, is_blank));
  return function;
}

/// Returns whether it can be called.
bool FunctionCatalog::try_out(Function& function) {
  const std::optional<Plan> plan = context_.planner.try_plan(
      law_of(function.variables, function.call(function.variable_names())), {},
      /*needs_claim=*/false);
  if (!plan || plan->nodes[plan->parts[0].node].index != function.index) {
    return false;
  }
  // A write to a const object is taken for a cache, and does not count.
  const bool may_write = std::ranges::any_of(function.inputs, [&](size_t each) {
    const Value& parameter = function.operation->parameters[each];
    return parameter.kind == Kind::object && !parameter.is_const &&
           parameter.passing != Passing::value;
  });
  function.writes = may_write && (function.value.sort == Sort::nothing ||
                                  function.operation->form == Form::method);
  bool allocates = false;
  // A setter that mostly fails must not pass for an observer.
  for (size_t round = 0; round == 0 || (may_write && !function.writes && round < most_trial_rounds);
       ++round) {
    std::vector<Case> cases =
        context_.cases.make(*plan, function.inputs.empty() ? 1 : cases_per_function);
    const std::vector<Evaluation> evaluations =
        context_.evaluator.evaluate(*plan, cases, {.watches_writes = !function.writes});
    for (size_t i = 0; i < cases.size(); ++i) {
      if (!evaluations[i].values.empty() && evaluations[i].values[plan->parts[0].node].is_known()) {
        function.writes = function.writes || (may_write && evaluations[i].has_written);
        allocates = allocates || evaluations[i].has_new_block;
        function.cases.push_back(std::move(cases[i]));
      }
    }
  }
  function.makes_object = function.value.sort == Sort::object &&
                          (allocates || function.operation->form == Form::constructor ||
                           !(is_held_by_pointer(*function.value.value) ||
                             context_.library.interface.gives_view(*function.operation)));
  if (!function.writes) {
    context_.cases.note_observer(function.index);
  }
  return !function.cases.empty() && (function.writes || function.value.sort != Sort::nothing);
}

/// Of an object, only whether there is one. A value is pending where the calls crashed.
std::vector<Datum> FunctionCatalog::values_of(const Declarations& variables,
                                              const std::string& term, std::span<const Case> cases,
                                              Trial trial) {
  std::vector<Datum> values(cases.size());
  const std::optional<Plan> plan =
      context_.planner.try_plan(law_of(variables, term), {}, /*needs_claim=*/false);
  for (size_t i = 0; const Evaluation& each : plan
                                                  ? context_.evaluator.evaluate(*plan, cases, trial)
                                                  : std::vector<Evaluation>()) {
    Datum& value = values[i++];
    value = each.values.empty() ? value : each.values[plan->parts[0].node];
    value.number = value.kind == Datum::Kind::object ? 0 : value.number;
  }
  return values;
}

/// Each case has one object. Those of functions that give text are likeliest to hold something.
std::vector<Case> FunctionCatalog::sample_of(const Value& type) const {
  const size_t wanted = objects_per_sample * context_.thoroughness;
  std::vector<Case> sample;
  for (size_t round = 0; round < cases_per_function; ++round) {
    for (const Function& function : functions_) {
      const bool is_wanted = round % 2 == 1 || function.value.sort == Sort::text;
      if (!function.inputs.empty() && function.sort(0) == Sort::object && is_wanted &&
          function.input(0).type == type.type && round < function.cases.size() &&
          sample.size() < wanted * (round + 1) / 3) {
        sample.push_back({function.cases[round].state, {function.cases[round].values[0]}});
      }
    }
  }
  sample.resize(std::min(sample.size(), wanted));
  return sample;
}

void FunctionCatalog::add_observer(const Function& function, const Value& type,
                                   std::span<const Case> sample, TypeObservers& found) {
  const Declarations object{{type.type, "a"}};
  Observer best{&function, Texts(function.inputs.size())};
  std::vector<Datum> values = values_of(object, best.of("a"), sample);
  for (size_t i = 1; i < function.inputs.size() && function.value.sort == Sort::text; ++i) {
    for (const std::string& constant : constants_for(function, i)) {
      Observer other = best;
      other.inputs[i] = constant;
      std::vector<Datum> more = values_of(object, other.of("a"), sample);
      if (count_distinct(more) > count_distinct(values)) {
        best = std::move(other);
        values = std::move(more);
      }
    }
  }
  // A function is no observer if it fails on too many objects, or if it shows an address.
  constexpr size_t one_in = 6;
  const std::vector<Datum> again = values_of(object, best.of("a"), sample, {paints[2]});
  size_t faults = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    faults += values[i].kind == Datum::Kind::pending || values[i] != again[i] ? 1 : 0;
  }
  if (faults * one_in < sample.size()) {
    best.power = count_distinct(values);
    best.usual = commonest(values).first;
    std::erase_if(values, std::not_fn(&Datum::is_known));
    if (function.value.sort == Sort::number && !function.value.value->is_real && !values.empty() &&
        std::ranges::min(values, {}, &Datum::number).number >= 0) {
      best.largest = std::ranges::max(values, {}, &Datum::number).number;
    }
    found.observers.push_back(std::move(best));
  }
}

/// A comparison gives one result for an object and itself, and mostly others for two objects.
void FunctionCatalog::add_equality(const Function& function, const Value& type,
                                   std::span<const Case> sample, TypeObservers& found) {
  const auto [same, count] =
      commonest(values_of({{type.type, "a"}}, function.call({"a", "a"}), sample));
  std::vector<Case> pairs = function.cases;
  for (Case& each : pairs) {
    each.values.resize(2);
  }
  const std::vector<Datum> others =
      values_of({{type.type, "a"}, {type.type, "b"}}, function.call({"a", "b"}), pairs);
  const auto differs = [&](const Datum& each) { return each.is_known() && each != same; };
  if (4 * count >= 3 * sample.size() &&
      4 * std::ranges::count_if(others, differs) > std::ssize(others)) {
    found.equalities.push_back(function.call({"{}", "{}"}) +
                               (same.number == 1 ? "" : " == " + api::describe(same)));
  }
}

/// Finds the flag that means "null": the only one that is set in a default-constructed handle.
void FunctionCatalog::find_absence(const Value& type, TypeObservers& found) {
  const std::string made = spec::law_name(type.type) + "()";
  const bool is_handle =
      context_.library.interface.type_of(type).is_trivial && type.bytes <= 2 * sizeof(void*);
  for (const Observer& each : found.observers) {
    if (is_handle && each.is_flag() && !found.absence &&
        values_of({}, each.of(made), std::array{Case()})[0].is_true()) {
      found.absence = each;
    }
  }
}

const TypeObservers& FunctionCatalog::of(const Value& type) {
  const auto [entry, is_new] = types_.try_emplace(type.type);
  TypeObservers& found = entry->second;
  const std::vector<Case> sample = is_new ? sample_of(type) : std::vector<Case>();
  const Interface& interface = context_.library.interface;
  std::set<std::string> seen;
  for (const Function& each : functions_) {
    if (sample.empty() || each.writes || each.inputs.empty() || each.makes_object ||
        !can_pass({Sort::object, &type}, each.input(0), interface)) {
      continue;
    }
    const size_t others = each.inputs.size() - 1 - each.count_inputs(Sort::number);
    if (others == 0 && seen.insert(each.operation->name).second) {
      add_observer(each, type, sample, found);
    }
    if (each.inputs.size() == 2 && each.sort(1) != Sort::object) {
      found.lookups.push_back(&each);
    } else if (others == 1 && each.value.sort == Sort::number && each.input(1).type == type.type) {
      add_equality(each, type, sample, found);
    }
  }
  if (is_new) {
    std::ranges::stable_sort(found.observers, std::greater(), &Observer::power);
    find_absence(type, found);
  }
  return found;
}

} // namespace tacit::api
