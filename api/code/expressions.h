// Writes the source of one call. Stubs and tests both use this, so a test does just what its stubs
// did.
#pragma once

#include "api/model/interface.h"

namespace tacit::api {

/// The source of an argument. An object may be available as itself or through a pointer.
struct Operand {
  std::string text;
  bool is_pointer = false;
};

/// The type of a variable that holds the product: `const Node *`.
std::string variable_type(const Value& product);
/// `Node *node`.
std::string declare(const std::string& type, const std::string& name);

/// For a constructor, this is only the list of arguments. A returned reference becomes a pointer.
std::string call_expression(const Operation& operation, const std::vector<Operand>& operands);

} // namespace tacit::api
