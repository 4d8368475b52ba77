// What becomes of code that another version of tacit-cc compiled: see abi::version.
#pragma once

namespace tacit::runtime {

/// Makes tacit, if it is recording, ask for a rebuild. The code runs on, unrecorded.
void report_other_version();

/// Asks for a rebuild and ends the process, which would otherwise pass without its checks.
[[noreturn]] void refuse_checks();

} // namespace tacit::runtime
