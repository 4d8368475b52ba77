// The texts and arrays that a test passes. Each returns the operand, and if that needs a variable,
// declares one and sets `variable` to its name.
#pragma once

#include "api/code/test_body.h"
#include "api/model/sequence.h"

namespace tacit::api {

std::string text_operand(TestBody& body, const Value& parameter, const Argument& argument,
                         std::string& variable);
std::string array_operand(TestBody& body, const Value& parameter, const Argument& argument,
                          std::string& variable);

} // namespace tacit::api
