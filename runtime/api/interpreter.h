// Makes the calls of one sequence through the stubs. See abi/interpreter.h.
#pragma once

#include "abi/interpreter.h"

namespace tacit::runtime {

/// Runs the sequence, destroys its objects, and fills in the answer.
void interpret(abi::SequenceRun& session);

/// For abi::ApiModule::release.
void note_release(const void* object);

} // namespace tacit::runtime
