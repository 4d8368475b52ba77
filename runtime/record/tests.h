// Makes a run of each outermost call of a run-function. One that a test leads to is part of that
// test, since a pattern such as `*_fn` may match the library's own functions too.
#pragma once

namespace tacit::runtime {

void enter_test(const char* name, const void* const* return_address);
void leave_test(const void* const* return_address);

} // namespace tacit::runtime
