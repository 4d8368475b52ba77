#include "runtime/observe/interface.h"

#include "runtime/memory/tables.h"
#include "runtime/observe/log.h"

#include <tuple>

namespace tacit::runtime {
namespace {

using abi::Name;
using abi::ObservedFunction;
using abi::ObservedModule;
using abi::ObservedType;

/// A record is a handle if so many public functions take it: to create, to use and to destroy it.
constexpr uint32_t takers_of_a_handle = 3;

struct Purity {
  enum class Verdict : uint8_t { open, pure, impure };
  const ObservedModule* module;
  const abi::PureFunction* function;
  Verdict verdict;
};

/// Items by a name that several may have.
template <typename Item>
class Groups {
public:
  void clear() {
    items.shrink_to(0);
    runs_.clear();
  }

  /// Drops repeats. `order` gives a tuple, which begins with the name of the item's group.
  template <typename Order>
  void index(Order order) {
    std::ranges::sort(items, {}, order);
    items.shrink_to(items.size() - std::ranges::unique(items, {}, order).size());
    for (uint32_t i = 0; i < items.size(); ++i) {
      Run& run = runs_[std::get<0>(order(items[i]))];
      run = {run.count == 0 ? i : run.first, run.count + 1};
    }
  }

  [[nodiscard]] std::span<const Item> of(Name name) const {
    const Run* run = runs_.find(name);
    return run == nullptr ? std::span<const Item>()
                          : std::span<const Item>(&items[run->first], run->count);
  }

  Vector<Item> items{};

private:
  struct Run {
    uint32_t first;
    uint32_t count;
  };
  Map<Run> runs_{};
};

constinit Vector<const ObservedModule*> modules{};
bool is_current = false;

constinit Set named{};
constinit Map<Purity> purities{};
constinit Map<uint32_t> takers{};
constinit Groups<Observer> observers;
constinit Groups<ForkedObserver> forked_observers;
constinit Groups<abi::UnionCase> union_cases;
constinit Groups<PublicVariable> variables;
constinit Vector<Name> view{};
constinit Map<ThrownType> thrown_types{};

bool is_pure(Name symbol) {
  Purity* purity = purities.find(symbol);
  if (purity != nullptr && purity->verdict == Purity::Verdict::open) {
    purity->verdict = Purity::Verdict::impure; // which is what a recursive call will find
    const std::span callees(&purity->module->callees[purity->function->first_callee],
                            purity->function->callee_count);
    purity->verdict =
        std::ranges::all_of(callees, is_pure) ? Purity::Verdict::pure : Purity::Verdict::impure;
  }
  return purity != nullptr && purity->verdict == Purity::Verdict::pure;
}

Name name_of_case(const abi::UnionCase& each) {
  return abi::mix(abi::mix(abi::mix(each.field, each.tag), each.value), each.member);
}

void add_public_function(const ObservedModule& module, const ObservedFunction& function) {
  const std::span<const abi::Member> members = members_of(module, function);
  for (const abi::Member& parameter : members.first(function.parameter_count)) {
    if (const ObservedType* record = record_in(module, parameter.type)) {
      ++takers[record->name];
    }
  }
  if (function.stub != 0 && is_pure(function.symbol)) {
    const Name type = function.parameter_count == 0 ? 0 : record_in(module, members[0].type)->name;
    takers[type] += takers_of_a_handle;
    if (!is_ignored(function.name)) {
      observers.items.push({type, &function, &module});
    }
  }
}

void find_public_functions() {
  Set seen{};
  for (const ObservedModule* module : modules) {
    for (const ObservedFunction& function : module->functions) {
      if (function.is_public &&
          (named.contains(function.header) || named.contains(function.name)) &&
          !seen.contains(function.symbol)) {
        seen[function.symbol] = {};
        add_public_function(*module, function);
      }
    }
  }
  seen.release();
}

void add_public_parts(const ObservedModule& module) {
  for (const abi::ForkedObserver& each : module.forked_observers) {
    if ((is_named(each.header) || is_named(each.function)) && !is_pure(each.symbol)) {
      forked_observers.items.push({each.type, &each, &module});
    }
  }
  for (const abi::UnionCase& each : module.union_cases) {
    if (!is_ignored(name_of_case(each))) {
      union_cases.items.push(each);
    }
  }
  for (size_t i = 0; i < module.variables.count; ++i) {
    if (const abi::PublicVariable& each = module.variables[i]; is_named(each.header)) {
      variables.items.push({&each, &module, module.variable_addresses[i]});
    }
  }
}

void index_groups() {
  // Of the overloads for const and non-const objects, one will do.
  observers.index([](const Observer& each) {
    return std::tuple(each.type, each.function->name, each.function->parameter_count);
  });
  forked_observers.index(
      [](const ForkedObserver& each) { return std::tuple(each.type, each.observer->name); });
  union_cases.index([](const abi::UnionCase& each) { return std::tuple(each.field, each); });
  variables.index([](const PublicVariable& each) { return std::tuple(each.variable->name); });
}

void list_fields(const ObservedModule& module, const ObservedType& record) {
  for (const abi::Member& field : members_of(module, record)) {
    if (!record.is_systems && field.name != 0 && is_public(record, field)) {
      view.push(field.name);
    }
    if (is_named(record.header)) {
      for (const abi::UnionCase& each : union_cases.of(field.name)) {
        view.push(name_of_case(each));
      }
    }
  }
}

/// The names that decide which objects a walk meets, and what the digest of an input holds.
void list_view() {
  for (const Observer& each : observers.items) {
    if (each.type != 0 &&
        record_in(*each.module, members_of(*each.module, *each.function).back().type) != nullptr) {
      view.push(each.function->name);
    }
  }
  for (const ObservedModule* module : modules) {
    for (const ObservedFunction& function : module->functions) {
      if (const Name length = members_of(*module, function).back().name; length != 0) {
        view.push(length);
      }
    }
    for (const ObservedType& type : module->types) {
      if (type.shape == abi::Shape::record) {
        list_fields(*module, type);
      }
    }
  }
  std::ranges::sort(view);
  view.shrink_to(view.size() - std::ranges::unique(view).size());
}

void rebuild() {
  named.clear();
  purities.clear();
  takers.clear();
  observers.clear();
  forked_observers.clear();
  union_cases.clear();
  variables.clear();
  view.shrink_to(0);
  thrown_types.clear();
  for (const ObservedModule* module : modules) {
    for (const Name name : module->named) {
      named[name] = {};
    }
    for (const abi::Member& type : module->thrown) {
      thrown_types[type.name] = {module, &type};
    }
    for (const abi::PureFunction& function : module->pure_functions) {
      purities[function.symbol] = {module, &function, Purity::Verdict::open};
    }
  }
  find_public_functions();
  for (const ObservedModule* module : modules) {
    add_public_parts(*module);
  }
  index_groups();
  list_view();
}

} // namespace

void add_to_interface(const ObservedModule& module) {
  modules.push(&module);
  is_current = false;
}

void remove_from_interface(const ObservedModule& module) {
  modules.shrink_to(modules.size() - std::ranges::remove(modules, &module).size());
  is_current = false;
}

void update_interface(uint32_t thread, bool must_log) {
  static constinit std::atomic_flag is_updating;
  if (is_current && !must_log) [[likely]] {
    return;
  }
  while (is_updating.test_and_set(std::memory_order_acquire)) {
  }
  if (!is_current) {
    rebuild();
    is_current = true;
  }
  log_event(abi::EventKind::view, thread, {}, std::as_bytes(std::span(view.begin(), view.size())));
  is_updating.clear(std::memory_order_release);
}

bool is_named(Name name) {
  return named.contains(name);
}

bool is_ignored(Name name) {
  return is_planned(abi::Instruction::Kind::ignore, name);
}

bool is_handle(const ObservedType& record) {
  const uint32_t* count = takers.find(record.name);
  return !record.is_systems && (record.hides_state || !named.contains(record.header) ||
                                (count != nullptr && *count >= takers_of_a_handle));
}

bool is_public(const ObservedType& record, const abi::Member& field) {
  return record.is_systems || field.name == 0 ||
         (!is_ignored(field.name) && named.contains(record.header) &&
          (named.contains(field.name) || !is_handle(record)));
}

bool writes_nothing(const ObservedFunction& function) {
  return is_pure(function.symbol) && !is_planned(abi::Instruction::Kind::expose, function.name);
}

const ThrownType* find_thrown_type(Name name) {
  return thrown_types.find(name);
}

std::span<const Observer> observers_of(const ObservedType& record) {
  return observers.of(record.name);
}

std::span<const Observer> observers_of_library() {
  return observers.of(0);
}

std::span<const ForkedObserver> forked_observers_of(const ObservedType& record) {
  return forked_observers.of(record.name);
}

std::span<const PublicVariable> public_variables() {
  return {variables.items.begin(), variables.items.size()};
}

std::span<const abi::UnionCase> cases_of_union(Name field) {
  return union_cases.of(field);
}

const ObservedType* record_in(const ObservedModule& module, uint32_t type) {
  const ObservedType* found = &module.types[type];
  if (found->shape == abi::Shape::pointer) {
    found = &module.types[found->element];
  }
  return found->shape == abi::Shape::record && !found->is_systems ? found : nullptr;
}

} // namespace tacit::runtime
