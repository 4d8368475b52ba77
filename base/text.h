// Text that came from a program or a user, made safe to show and easy to take apart.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tacit::base {

std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
/// Whether it is one of the blank-separated `words`.
bool is_one_of(std::string_view word, std::string_view words);
/// Whether one slip in typing could turn one into the other.
bool is_near_miss(std::string_view a, std::string_view b);

/// Between two `quote`s, with C's escapes for whatever is not printable UTF-8.
std::string quote(std::string_view text, char quote = '"');
/// Control characters and bytes that are not UTF-8 become octal escapes.
std::string printable(std::string_view text);
/// As it is if it is valid UTF-8, and printable() if not.
std::string valid_utf8(std::string_view text);

/// "53,311".
std::string with_commas(uint64_t count);

/// "1 run", "53,311 calls".
std::string count_of(uint64_t count, std::string_view noun);

/// The same on every machine and in every release: ids are made of it.
uint64_t hash_text(std::string_view text, uint64_t seed = 0);

/// Adds a value to a hash. Summaries store such hashes, to recognise a run that is in two of them.
inline uint64_t mix_hash(uint64_t hash, uint64_t value) {
  hash = (hash ^ (hash >> 31U) ^ value) * 0x9E37'79B9'7F4A'7C15 + 1;
  return (hash ^ (hash >> 32U)) * 0xD6E8'FEB8'6659'FD93;
}

} // namespace tacit::base
