// Blind changes to a compressed file only ever break a checksum. These unpack a part, let libFuzzer
// change it, and pack it again, so that each input is still a file that tacit could be given.
#pragma once

#include <random>
#include <string>

namespace tacit {

/// Each target of a compressed format defines this. It may throw an Error.
std::string mutate_file(const std::string& file, std::minstd_rand& random);

/// Changes the bytes themselves, or what one of the sized frames among them holds.
std::string mutate_bytes(std::string bytes, std::minstd_rand& random);
std::string mutate_frame(std::string_view frame, std::minstd_rand& random);

} // namespace tacit
