// Finds another function that makes the same kind of object from the same values.
#pragma once

#include "api/driver/encoding.h"

namespace tacit::api {

/// Whether the operation returns such a product, and takes only numbers and texts.
bool makes_from_literals(const Operation& operation, const Value& product);

/// A call of that operation, with the literals of the other call that fit its parameters.
Call with_literals_of(const Call& other, uint32_t operation, const Library& library);

} // namespace tacit::api
