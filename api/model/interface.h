// All that a user of the library can do, and what each operation takes and gives.
#pragma once

#include "api/model/recording.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <utility>

namespace tacit::api {

using Value = trace::ApiValue;
using Operation = trace::ApiOperation;
using Kind = Value::Kind;
using Passing = Value::Passing;
using Form = Operation::Form;

struct Interface {
  bool is_cxx = false;
  /// One that has default arguments is there twice. Those with an obstacle are never called.
  std::vector<Operation> operations;
  std::map<std::string, trace::ApiType> types;
  std::map<std::string, int64_t> constants;
  /// The public headers that a test must include, by their paths.
  std::vector<std::pair<std::string, trace::ApiHeader>> includes;
  /// For each public header, the one of those that includes it.
  std::map<std::string, std::string> roots;

  [[nodiscard]] const trace::ApiType& type_of(const Value& value) const;
  /// Whether what the operation gives can be passed for that parameter.
  [[nodiscard]] bool fits(const Operation& producer, const Value& parameter) const;
  /// Whether it gives a small copy of pointers into other objects, as an iterator is.
  [[nodiscard]] bool gives_view(const Operation& operation) const;
};

/// The result, or else an output parameter, that later calls can use. Null if there is none.
const Value* product_of(const Operation& operation);
/// Whether a variable for it holds a pointer, and not the object itself.
bool is_held_by_pointer(const Value& product);
/// Whether it is a function that a public header declares.
bool is_public_function(const Operation& operation);
/// One that returns memory or text would need more than a constant.
bool can_write_callback(const trace::ApiType& callback);
/// Whether a sequence says what goes there, as it does not for an output parameter.
inline bool is_input(const Value& parameter) {
  return parameter.passing != Passing::output;
}
inline bool may_be_null(const Value& parameter) {
  return parameter.kind == Kind::callback || parameter.passing == Passing::pointer ||
         parameter.passing == Passing::output;
}

/// Throws an Error if the tests call nothing that a header offers.
Interface find_interface(const Recording& recording);
/// Leaves what both versions have.
void keep_common(Interface& interface, const Interface& other);
/// Gives an obstacle to each operation that needs what no other can give. `takes_null` says whether
/// the tests pass null for a parameter.
void find_obstacles(Interface& interface,
                    const std::function<bool(size_t operation, size_t parameter)>& takes_null);

} // namespace tacit::api
