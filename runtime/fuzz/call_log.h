// Logs the calls that tests make to public functions, which are the seeds of `--api`.
#pragma once

#include "abi/api.h"

namespace tacit::runtime {

inline constinit abi::ApiModule* all_api_modules = nullptr;

/// Writes each module's description, preceded by its size. Returns whether all were written.
bool write_descriptions(int file);

} // namespace tacit::runtime
