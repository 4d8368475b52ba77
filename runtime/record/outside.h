// Shows tacit the text that the program gets from its environment and from files outside the
// checkout, so that reports can leave it out: see abi::OutsideHead.
#pragma once

namespace tacit::runtime {

/// Call it again when libraries have been loaded.
void watch_outside_text();

} // namespace tacit::runtime
