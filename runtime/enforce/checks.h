#pragma once

namespace tacit::runtime {

/// Until this is called, compiled-in checks see no memory behind pointers.
void start_checks();

} // namespace tacit::runtime
