// Notices that the process dies of a fault, without letting the program see a handler.
#pragma once

namespace tacit::runtime {

/// From now on, `note` is called just before a fault ends the process.
void watch_faults(void (*note)(int number));

} // namespace tacit::runtime
