// A header is public if a test includes it and calls into it, or if a public header includes it.
// One that completes a type which another such header keeps opaque is private all the same.
#include "api/model/interface.h"

#include "api/model/standard.h"
#include "base/error.h"
#include "base/text.h"

#include <algorithm>
#include <ranges>

namespace tacit::api {
namespace {

using trace::ApiUnit;
using Units = std::vector<const ApiUnit*>;

constexpr uint32_t max_view_bytes = 64;
/// The limit on the instances of one template, and on the overloads of one name.
constexpr size_t max_namesakes = 24;

std::set<uint64_t> called_functions(const Recording& recording) {
  std::set<uint64_t> called;
  for (const CallLog& log : recording.logs) {
    for (const LoggedCall& call : log) {
      called.insert(call.function);
    }
  }
  return called;
}

/// The tests' units in whichever language, C or C++, lets them call more.
Units client_units(const Recording& recording, const std::set<uint64_t>& called) {
  std::array<Units, 2> units;
  std::array<std::set<uint64_t>, 2> known;
  for (const TestProgram& program : recording.programs) {
    for (const ApiUnit& unit : program.units) {
      for (const Operation& operation : unit.operations) {
        if (called.contains(operation.id)) {
          known[unit.is_cxx ? 1 : 0].insert(operation.id);
        }
      }
      if (!unit.operations.empty()) {
        units[unit.is_cxx ? 1 : 0].push_back(&unit);
      }
    }
  }
  return units[known[1].size() > known[0].size() ? 1 : 0];
}

class HeaderSorter {
public:
  HeaderSorter(const Units& units, const std::set<uint64_t>& called) {
    for (const ApiUnit* unit : units) {
      for (const Operation& operation : unit->operations) {
        if (called.contains(operation.id)) {
          used_.insert(operation.header);
        }
      }
    }
    for (const ApiUnit* unit : units) {
      for (const auto& [path, header] : unit->headers) {
        for (const std::string& type :
             used_.contains(path) ? header.opaque_types : std::set<std::string>()) {
          const std::string& completer = unit->types.at(type).header;
          if (!leads_to(*unit, path, completer)) {
            private_.insert(completer);
          }
        }
      }
    }
  }

  void add_public_headers(const ApiUnit& unit, Interface& interface) const {
    for (const auto& [path, header] : unit.headers) {
      const auto includer = interface.roots.find(header.includer);
      const bool is_used = std::ranges::any_of(
          used_, [&](const std::string& each) { return leads_to(unit, path, each); });
      for (auto& [known, included] : interface.includes) { // only those that all tests define stay
        std::erase_if(included.switches, [&](const std::string& each) {
          return known == path && !header.switches.contains(each);
        });
      }
      if (private_.contains(path) || interface.roots.contains(path)) {
        continue;
      }
      if (includer != interface.roots.end()) {
        interface.roots[path] = includer->second;
      } else if (is_used) {
        interface.roots[path] = path;
        interface.includes.emplace_back(path, header);
      }
    }
  }

private:
  /// Whether it is that header, or includes it.
  static bool leads_to(const ApiUnit& unit, const std::string& outer, std::string inner) {
    while (!inner.empty() && inner != outer) {
      const auto found =
          std::ranges::find(unit.headers, inner, [](auto& each) { return each.first; });
      inner = found == unit.headers.end() ? "" : found->second.includer;
    }
    return !inner.empty();
  }

  std::set<std::string> used_;
  std::set<std::string> private_;
};

/// A test may define macros before it includes a header, and so see functions that other users do
/// not.
std::set<uint64_t> unusual_functions(const Units& units) {
  std::map<std::string, size_t> includers;
  std::map<uint64_t, std::pair<const Operation*, size_t>> declarers;
  for (const ApiUnit* unit : units) {
    for (const auto& [path, header] : unit->headers) {
      ++includers[path];
    }
    for (const Operation& each : unit->operations) {
      ++declarers.try_emplace(each.id, &each, 0).first->second.second;
    }
  }
  std::set<uint64_t> unusual;
  for (const auto& [id, declared] : declarers) {
    const auto& [operation, count] = declared;
    if (is_public_function(*operation) && !operation->is_instance &&
        2 * count < includers[operation->header]) {
      unusual.insert(id);
    }
  }
  return unusual;
}

void merge_operations(const Units& units, Interface& interface) {
  const std::set<uint64_t> unusual = unusual_functions(units);
  std::map<uint64_t, size_t> places;
  for (const ApiUnit* unit : units) {
    for (const Operation& operation : unit->operations) {
      if (unusual.contains(operation.id) ||
          (!operation.header.empty() && !interface.roots.contains(operation.header))) {
        continue;
      }
      const auto [place, is_new] = places.try_emplace(operation.id, interface.operations.size());
      Operation& known = is_new ? interface.operations.emplace_back(operation)
                                : interface.operations[place->second];
      known.is_named = known.is_named || operation.is_named;
      for (size_t i = 0; i < std::min(known.parameters.size(), operation.parameters.size()); ++i) {
        known.parameters[i].constants.merge(std::set(operation.parameters[i].constants));
      }
    }
    for (const auto& [name, type] : unit->types) {
      trace::ApiType& known = interface.types.try_emplace(name, type).first->second;
      known = known.header.empty() ? type : known;
    }
    interface.constants.merge(std::map(unit->constants));
  }
}

void find_null_tests(const Recording& recording, Interface& interface) {
  std::map<uint64_t, uint32_t> tests;
  for (const TestProgram& program : recording.programs) {
    for (const ApiUnit& unit : program.units) {
      for (const trace::ApiDefinition& each : unit.definitions) {
        tests[each.id] |= each.null_tests;
      }
    }
  }
  for (Operation& operation : interface.operations) {
    for (uint32_t bits = tests[operation.id];
         Value & parameter : operation.parameters | std::views::reverse) {
      parameter.is_tested_for_null = (std::exchange(bits, bits >> 1U) & 1U) != 0;
    }
  }
}

/// How the functions treat a type tells whether its fields are the user's to read and write.
struct TypeUse {
  bool is_handed_out = false; ///< by pointer, so the library makes it
  bool is_returned = false;   ///< by value
  bool is_changed = false;    ///< as the first argument
  bool is_filled = false;     ///< as a later one
};

std::map<std::string, TypeUse> uses_of_types(const Interface& interface) {
  std::map<std::string, TypeUse> uses;
  for (const Operation& operation : interface.operations) {
    if (!is_public_function(operation)) {
      uses[operation.result.type].is_returned |= operation.form == Form::method; // by a container
      continue;
    }
    if (const Value* product = product_of(operation)) {
      uses[product->type].is_handed_out |= !product->is_const && may_be_null(*product);
      uses[product->type].is_returned |= product->passing == Passing::value;
    }
    for (const Value& each : operation.parameters) {
      if (each.passing != Passing::value && !each.is_const) {
        TypeUse& use = uses[each.type];
        (&each == operation.parameters.data() ? use.is_changed : use.is_filled) = true;
      }
    }
  }
  return uses;
}

void drop_private_fields(Interface& interface) {
  std::map<std::string, TypeUse> uses = uses_of_types(interface);
  std::erase_if(interface.operations, [&](const Operation& each) {
    if (each.form < Form::declaration) {
      return false;
    }
    const TypeUse& use =
        uses[(each.form == Form::declaration ? each.result : each.parameters[0]).type];
    const bool is_plain_data = !use.is_handed_out && !use.is_changed;
    if (each.form == Form::getter) {
      return !each.is_named && !(is_plain_data && (use.is_returned || use.is_filled));
    }
    return use.is_handed_out ||
           (each.form == Form::setter && !each.is_named && (!is_plain_data || use.is_filled));
  });
}

void drop_surplus_instances(Interface& interface, const std::set<uint64_t>& called) {
  std::ranges::stable_partition(interface.operations,
                                [&](const Operation& each) { return called.contains(each.id); });
  std::map<std::string, size_t> counts;
  std::erase_if(interface.operations, [&](const Operation& each) {
    const bool is_makeable = std::ranges::none_of(
        each.parameters, [](const Value& value) { return value.kind == Kind::nothing; });
    return is_makeable && ++counts[each.name] > max_namesakes;
  });
}

void add_forms_with_defaults(Interface& interface) {
  for (size_t i = 0, count = interface.operations.size(); i < count; ++i) {
    if (Operation shorter = interface.operations[i]; shorter.required < shorter.parameters.size()) {
      shorter.parameters.resize(shorter.required);
      for (Value& each : shorter.parameters) {
        each.length = std::cmp_less(each.length, shorter.required) ? each.length : -1;
      }
      interface.operations.push_back(std::move(shorter));
    }
  }
}

} // namespace

const trace::ApiType& Interface::type_of(const Value& value) const {
  static const trace::ApiType unknown;
  const auto found = types.find(value.type);
  return found == types.end() ? unknown : found->second;
}

const Value* product_of(const Operation& operation) {
  const Value& result = operation.result;
  if ((result.kind == Kind::object && result.passing != Passing::moved) ||
      result.kind == Kind::token || result.is_text) {
    return is_input(result) ? &result : nullptr;
  }
  const auto output = std::ranges::find_if_not(operation.parameters, is_input);
  return output == operation.parameters.end() || output->kind == Kind::nothing ? nullptr : &*output;
}

bool is_held_by_pointer(const Value& product) {
  return product.passing != Passing::value;
}

bool can_write_callback(const trace::ApiType& callback) {
  return !callback.parameters.empty() &&
         (callback.parameters.back().is_number() || callback.signature.back() == "void");
}

bool is_public_function(const Operation& operation) {
  return operation.form < Form::declaration && !operation.header.empty();
}

bool Interface::fits(const Operation& producer, const Value& parameter) const {
  const Value* product = product_of(producer);
  const bool may_change = parameter.passing != Passing::value && !parameter.is_const;
  if (product == nullptr || !is_input(parameter) || (product->is_const && may_change)) {
    return false;
  }
  if (parameter.kind == Kind::token) {
    return product->kind != Kind::object;
  }
  if (parameter.is_text) {
    return product->is_text && product->type == parameter.type && parameter.length < 0;
  }
  return parameter.kind == Kind::object && product->kind == Kind::object &&
         (product->type == parameter.type ||
          std::ranges::count(type_of(*product).bases, parameter.type) > 0);
}

bool Interface::gives_view(const Operation& operation) const {
  const Value& result = operation.result;
  return result.kind == Kind::object && result.passing == Passing::value &&
         operation.form != Form::declaration && result.bytes <= max_view_bytes &&
         type_of(result).is_trivial;
}

Interface find_interface(const Recording& recording) {
  const std::set<uint64_t> called = called_functions(recording);
  const Units units = client_units(recording, called);
  Interface interface{.is_cxx = !units.empty() && units[0]->is_cxx};
  const HeaderSorter sorter(units, called);
  for (const ApiUnit* unit : units) {
    sorter.add_public_headers(*unit, interface);
  }
  merge_operations(units, interface);
  if (interface.operations.empty()) {
    throw base::Error("no test called a function that a header of the library declares. The tests "
                      "must be C or C++ programs that include such a header, and that tacit-cc "
                      "has compiled and linked with --tacit-fuzz");
  }
  find_null_tests(recording, interface);
  drop_private_fields(interface);
  drop_surplus_instances(interface, called);
  add_forms_with_defaults(interface);
  add_standard_operations(interface);
  return interface;
}

void keep_common(Interface& interface, const Interface& other) {
  std::map<uint64_t, const Operation*> others;
  for (const Operation& operation : other.operations) {
    others.emplace(operation.id, &operation);
  }
  const auto kinds_of = [](const Operation& operation) {
    std::vector<Kind> kinds{operation.result.kind};
    std::ranges::transform(operation.parameters, std::back_inserter(kinds), &Value::kind);
    return kinds;
  };
  std::set<uint64_t> changed;
  for (Operation& operation : interface.operations) {
    const auto found = others.find(operation.id);
    const bool is_whole = operation.required <= operation.parameters.size() &&
                          !changed.contains(operation.id) && found != others.end() &&
                          (operation.parameters.size() < found->second->parameters.size()
                               ? operation.parameters.size() >= found->second->required
                               : kinds_of(operation) == kinds_of(*found->second));
    if (!is_whole && is_public_function(operation)) {
      changed.insert(operation.id);
      operation.obstacle = "the change removes it, or gives it another signature";
    }
  }
  for (auto& [name, type] : interface.types) {
    const auto same = other.types.find(name);
    std::erase_if(type.enumerators, [&](const auto& each) {
      return same == other.types.end() ||
             std::ranges::count(same->second.enumerators, each.first,
                                [](const auto& known) { return known.first; }) == 0;
    });
  }
  std::erase_if(interface.constants,
                [&](const auto& each) { return !other.constants.contains(each.first); });
}

void find_obstacles(Interface& interface,
                    const std::function<bool(size_t operation, size_t parameter)>& takes_null) {
  std::vector<const Operation*> producers;
  const auto lacking = [&](size_t index) -> const Value* {
    const std::vector<Value>& parameters = interface.operations[index].parameters;
    for (size_t i = 0; i < parameters.size(); ++i) {
      const Value& each = parameters[i];
      const auto fits = [&](const Operation* producer) { return interface.fits(*producer, each); };
      const bool can_make =
          each.kind == Kind::callback ? can_write_callback(interface.type_of(each))
          : each.kind == Kind::object && is_input(each) ? std::ranges::any_of(producers, fits)
                                                        : true;
      if (each.kind == Kind::nothing || (!can_make && !takes_null(index, i))) {
        return &each;
      }
    }
    return nullptr;
  };
  std::vector<size_t> waiting;
  for (size_t i = 0; i < interface.operations.size(); ++i) {
    if (interface.operations[i].obstacle.empty()) {
      waiting.push_back(i);
    }
  }
  const auto can_override = [&](const trace::ApiType::Override& each) {
    return can_write_callback(interface.types.at(each.callback));
  };
  std::erase_if(waiting, [&](size_t index) {
    Operation& each = interface.operations[index];
    if (each.form == Form::declaration &&
        !std::ranges::all_of(interface.type_of(each.result).overrides, can_override)) {
      each.obstacle = "a method must return an object";
    }
    return !each.obstacle.empty();
  });
  const auto admit = [&](size_t index) {
    const bool is_callable = lacking(index) == nullptr;
    if (is_callable && product_of(interface.operations[index]) != nullptr) {
      producers.push_back(&interface.operations[index]);
    }
    return is_callable;
  };
  while (std::erase_if(waiting, admit) > 0) {
  }
  for (const size_t index : waiting) {
    const Value& value = *lacking(index);
    interface.operations[index].obstacle = fmt::format(
        "{} {}", value.kind == Kind::object ? "nothing public makes a" : "it takes a", value.type);
  }
}

} // namespace tacit::api
