// Another function can often make the same kind of object from the same values.
#pragma once

#include "api/driver/encoding.h"

namespace tacit::api {

/// Whether it gives such a product, and takes nothing but numbers and texts.
bool makes_from_literals(const Operation& operation, const Value& product);

/// A call of that operation, with those of the other call's literals that suit it.
Call with_literals_of(const Call& other, uint32_t operation, const Library& library);

} // namespace tacit::api
