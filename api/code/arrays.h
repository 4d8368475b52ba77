// Writes the string and array arguments of a generated test. Each function returns the operand. If
// that needs a variable, it declares one and sets `variable` to its name.
#pragma once

#include "api/code/test_body.h"
#include "api/model/sequence.h"

namespace tacit::api {

std::string text_operand(TestBody& body, const Value& parameter, const Argument& argument,
                         std::string& variable);
std::string array_operand(TestBody& body, const Value& parameter, const Argument& argument,
                          std::string& variable);

} // namespace tacit::api
