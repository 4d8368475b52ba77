#pragma once

#include "abi/probes.h"

namespace tacit::runtime {

/// Until this is called, compiled-in checks see no memory behind pointers.
void start_checks();

/// See abi::Probes.
TACIT_PROBE void check_work(const abi::Work* work, const void* frame, abi::Call call);

} // namespace tacit::runtime
