// Zstandard frames, as traces and summaries store them.
#pragma once

#include "base/limits.h"

#include <string>
#include <string_view>

namespace tacit::base {

/// The default level is the one that keeps up with a running program.
std::string compress(std::string_view bytes, int level = 1);

/// Throws an Error that says what is wrong, but not where.
std::string decompress(std::string_view frame, size_t max_bytes);

/// Charges `expansion` for the result, and for what is made of it: `cost` bytes for each of its
/// own.
std::string decompress(std::string_view frame, Expansion& expansion, size_t cost = 1);

} // namespace tacit::base
