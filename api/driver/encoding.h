// Encodes a sequence for the interpreter: see abi/interpreter.h.
#pragma once

#include "api/code/stubs.h"
#include "api/model/usage.h"

namespace tacit::api {

/// What is known of a library, which every part of the search needs.
struct Library {
  const Interface& interface;
  const Stubs& stubs;
  const Usage& usage;

  [[nodiscard]] const Operation& operation_of(const Call& call) const {
    return interface.operations[call.operation];
  }
};

std::string encode_sequence(const Sequence& sequence, const Library& library);

} // namespace tacit::api
