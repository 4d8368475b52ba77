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

/// So many public functions take a record for it to be a handle: to make, to use and to drop it.
constexpr uint32_t takers_of_a_handle = 3;

struct Purity {
  enum class Verdict : uint8_t { open, pure, impure };
  const ObservedModule* module;
  const abi::PureFunction* function;
  Verdict verdict;
};

struct Run {
  uint32_t first;
  uint32_t count;
};

constinit Vector<const ObservedModule*> modules{};
bool is_current = false;

constinit Set named{};
constinit Map<Purity> purities{};
constinit Map<uint32_t> takers{};
constinit Vector<Observer> observers{};
constinit Map<Run> observers_by_type{};
constinit Vector<Name> view{};
constinit Map<ThrownType> thrown_types{};

bool is_pure(Name symbol) {
  Purity* purity = purities.find(symbol);
  if (purity != nullptr && purity->verdict == Purity::Verdict::open) {
    purity->verdict = Purity::Verdict::impure; // for a call that comes back here
    const std::span callees(&purity->module->callees[purity->function->first_callee],
                            purity->function->callee_count);
    purity->verdict =
        std::ranges::all_of(callees, is_pure) ? Purity::Verdict::pure : Purity::Verdict::impure;
  }
  return purity != nullptr && purity->verdict == Purity::Verdict::pure;
}

bool is_ignored(Name name) {
  return is_planned(abi::Instruction::Kind::ignore, name);
}

void add_public_function(const ObservedModule& module, const ObservedFunction& function) {
  const std::span<const abi::Member> members = members_of(module, function);
  for (const abi::Member& parameter : members.first(function.parameter_count)) {
    if (const ObservedType* record = record_in(module, parameter.type)) {
      ++takers[record->name];
    }
  }
  if (function.stub != 0 && is_pure(function.symbol)) {
    const Name type = record_in(module, members[0].type)->name;
    takers[type] += takers_of_a_handle;
    if (!is_ignored(function.name)) {
      observers.push({type, &function, &module});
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

void index_observers() {
  const auto order = [](const Observer& each) {
    return std::tuple(each.type, each.function->name, each.function->parameter_count);
  };
  std::ranges::sort(observers, {}, order);
  // Of the overloads for const and non-const objects, one will do.
  const auto repeats = std::ranges::unique(observers, {}, order);
  observers.shrink_to(observers.size() - repeats.size());
  for (uint32_t i = 0; i < observers.size(); ++i) {
    Run& run = observers_by_type[observers[i].type];
    run = {run.count == 0 ? i : run.first, run.count + 1};
  }
}

/// The names that decide which objects a walk meets, and what the digest of an input holds.
void list_view() {
  for (const Observer& each : observers) {
    if (record_in(*each.module, members_of(*each.module, *each.function).back().type) != nullptr) {
      view.push(each.function->name);
    }
  }
  for (const ObservedModule* module : modules) {
    for (const ObservedType& type : module->types) {
      for (const abi::Member& field : members_of(*module, type)) {
        if (type.shape == abi::Shape::record && !type.is_systems && field.name != 0 &&
            is_public(type, field)) {
          view.push(field.name);
        }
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
  observers.shrink_to(0);
  observers_by_type.clear();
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
  index_observers();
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
  return is_pure(function.symbol);
}

const ThrownType* find_thrown_type(Name name) {
  return thrown_types.find(name);
}

std::span<const Observer> observers_of(const ObservedType& record) {
  const Run* run = observers_by_type.find(record.name);
  return run == nullptr ? std::span<const Observer>()
                        : std::span<const Observer>(&observers[run->first], run->count);
}

const ObservedType* record_in(const ObservedModule& module, uint32_t type) {
  const ObservedType* found = &module.types[type];
  if (found->shape == abi::Shape::pointer) {
    found = &module.types[found->element];
  }
  return found->shape == abi::Shape::record && !found->is_systems ? found : nullptr;
}

} // namespace tacit::runtime
