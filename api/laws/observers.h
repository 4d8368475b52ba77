// Finds out, by calling them, which public functions only observe, and how much each of those
// shows.
#pragma once

#include "api/code/names.h"
#include "api/laws/tester.h"

namespace tacit::api {

using Texts = std::vector<std::string>;
using Declarations = std::vector<spec::Law::Declaration>;

/// A public function, as conjectures call it.
struct Function {
  const Operation* operation = nullptr;
  uint32_t index = 0;
  Texts arguments; ///< `_`, `NULL`, the tests' usual number, or empty if it must be given
  std::vector<size_t> inputs; ///< the parameters that a conjecture may give
  Declarations variables;     ///< one for each input
  Typed value;
  bool has_arrow = false; ///< before its name, if it is a field
  bool writes = false;
  bool makes_object = false; ///< its value is a new one, and no part or view of another
  std::vector<Case> cases;   ///< of those variables

  [[nodiscard]] const Value& input(size_t i) const { return operation->parameters[inputs[i]]; }
  [[nodiscard]] Sort sort(size_t i) const { return sort_of_parameter(input(i)); }
  [[nodiscard]] size_t count_inputs(Sort sort) const;
  /// The first input that is an object, or else the number of inputs.
  [[nodiscard]] size_t receiver() const;
  /// As a law has it. Inputs that are empty, or are left out, get their usual numbers.
  [[nodiscard]] std::string call(const Texts& given) const;
  [[nodiscard]] Texts variable_names() const;
};

/// A function that shows something of one object, with constants for its other inputs.
struct Observer {
  const Function* function = nullptr;
  Texts inputs;
  size_t power = 0; ///< how many of a sample of objects it tells apart
  Datum usual;
  long double largest = -1; ///< of its values, unless one of those is no natural number

  [[nodiscard]] std::string of(const std::string& object) const;
  [[nodiscard]] bool is_count() const;
  [[nodiscard]] bool is_flag() const;
};

struct TypeObservers {
  std::vector<Observer> observers;      ///< the most powerful first
  std::vector<const Function*> lookups; ///< these also take a key or an index
  /// Each is a claim with `{}` in it, which says that two objects are equal.
  Texts equalities;
  /// Of a handle that is no pointer, the flag which says that it is null.
  std::optional<Observer> absence;

  /// A claim that such a handle is not null. Empty if that cannot be told.
  [[nodiscard]] std::string presence(const std::string& handle) const {
    return absence ? "!" + absence->of(handle) : "";
  }
  /// The observers of numbers and texts that tell most objects apart.
  [[nodiscard]] std::vector<const Observer*> best_observers(size_t most) const;
};

class FunctionCatalog {
public:
  /// `has_time` is told how many functions have been tried. Those that are left get no laws.
  FunctionCatalog(LawContext& context, const std::function<bool(size_t)>& has_time);

  /// Those that take no object come first, then those that the tests call most, and further
  /// overloads last.
  [[nodiscard]] const std::deque<Function>& functions() const { return functions_; }
  const TypeObservers& of(const Value& type);
  /// For a law that has those variables, a name that is still free.
  [[nodiscard]] std::string fresh_name(const Declarations& taken, std::string_view model) const;
  /// A number as a law has it, in that parameter or result.
  [[nodiscard]] std::string constant(const Datum& number, const Value& type,
                                     const ParameterUsage& usage = {}) const;
  /// What the tests pass there, and the plainest numbers.
  [[nodiscard]] Texts constants_for(const Function& function, size_t input) const;

private:
  [[nodiscard]] std::optional<Function> describe(uint32_t index) const;
  bool try_out(Function& function);
  std::vector<Datum> values_of(const Declarations& variables, const std::string& term,
                               std::span<const Case> cases, Trial trial = {});
  [[nodiscard]] std::vector<Case> sample_of(const Value& type) const;
  void add_observer(const Function& function, const Value& type, std::span<const Case> sample,
                    TypeObservers& found);
  void add_equality(const Function& function, const Value& type, std::span<const Case> sample,
                    TypeObservers& found);
  void find_absence(const Value& type, TypeObservers& found);

  LawContext& context_;
  Names names_;
  std::deque<Function> functions_;
  std::map<std::string, TypeObservers> types_;
};

spec::Law law_of(Declarations variables, std::string_view text);
/// Puts the terms in place of each `{}`.
std::string fill_in(std::string_view pattern, const Texts& terms);
/// The value that most have, and how many have it. Those that are not known do not count.
std::pair<Datum, size_t> commonest(std::span<const Datum> values);
size_t count_distinct(std::span<const Datum> values);

} // namespace tacit::api
