// The library's public interface: every operation that a user can perform, with its parameters and
// result.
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
  /// A function with default arguments appears twice, with and without them. An operation with an
  /// obstacle is never called.
  std::vector<Operation> operations;
  std::map<std::string, trace::ApiType> types;
  std::map<std::string, int64_t> constants;
  /// The public headers that a test must include, by their paths.
  std::vector<std::pair<std::string, trace::ApiHeader>> includes;
  /// For each public header, the one in `includes` through which it is included.
  std::map<std::string, std::string> roots;

  [[nodiscard]] const trace::ApiType& type_of(const Value& value) const;
  /// Whether the producer's product can be passed for that parameter.
  [[nodiscard]] bool fits(const Operation& producer, const Value& parameter) const;
  /// Whether it returns a view: a small value that points into other objects, such as an iterator.
  [[nodiscard]] bool gives_view(const Operation& operation) const;
};

/// The operation's *product*: the result, or else the output parameter, that later calls can use.
/// Null if there is none.
const Value* product_of(const Operation& operation);
/// Whether a variable for the product holds a pointer rather than the object itself.
bool is_held_by_pointer(const Value& product);
/// Whether it is a function that a public header declares.
bool is_public_function(const Operation& operation);
/// Whether tacit can generate such a callback. It cannot if the callback must return memory or
/// text.
bool can_write_callback(const trace::ApiType& callback);
/// Whether a sequence supplies the argument, which it does unless it is an output parameter.
inline bool is_input(const Value& parameter) {
  return parameter.passing != Passing::output;
}
inline bool may_be_null(const Value& parameter) {
  return parameter.kind == Kind::callback || parameter.passing == Passing::pointer ||
         parameter.passing == Passing::output;
}

/// Throws an Error if the tests call nothing that a header offers.
Interface find_interface(const Recording& recording);
/// Removes from `interface` what `other` does not have.
void keep_common(Interface& interface, const Interface& other);
/// Gives an obstacle to each operation that needs an argument which no operation can produce.
/// `takes_null` says whether the tests pass null for a parameter.
void find_obstacles(Interface& interface,
                    const std::function<bool(size_t operation, size_t parameter)>& takes_null);

} // namespace tacit::api
