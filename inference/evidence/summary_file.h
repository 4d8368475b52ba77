// Evidence as a file, so that shards of a test suite can be reduced apart. See docs/formats.md.
#pragma once

#include "inference/evidence/evidence.h"

#include <filesystem>

namespace tacit::inference {

std::string print_summary(const Evidence& evidence, int compression_level = 15);

/// Several threads may add to one Evidence at once.
void read_summary(const std::filesystem::path& path, Evidence& evidence);
/// The same from memory. `path` is for messages.
void parse_summary(std::string_view bytes, const std::filesystem::path& path, Evidence& evidence);

} // namespace tacit::inference
