// The scans over columns that inference and checking spend their time in, compiled for each
// instruction set.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace tacit::base {

struct Extremes {
  int64_t least = INT64_MAX;
  int64_t greatest = INT64_MIN;
};

/// Over the rows whose `present` is not 0.
Extremes scan_extremes(std::span<const int64_t> values, const uint8_t* present);

struct PairScan {
  Extremes difference;
  Extremes sum;
  bool any_equal = false;
};

/// Over the rows where both are present. No sum or difference may overflow.
PairScan scan_pair(std::span<const int64_t> a, const uint8_t* a_present, const int64_t* b,
                   const uint8_t* b_present);

/// Adds `factor` times each value to its total, and wraps. Returns the least number of bits that
/// holds every value with its sign, and whether any is negative.
struct Magnitude {
  unsigned bits;
  bool any_negative;
};
Magnitude add_scaled(std::span<int64_t> totals, const int64_t* values, int64_t factor);

/// For each total, the answer for its sign: negative, zero or positive.
void choose_by_sign(std::span<const int64_t> totals, std::array<uint8_t, 3> answers,
                    uint8_t* chosen);

/// Copies the word at `stride` times each row's number.
void gather_rows(const int64_t* words, size_t stride, std::span<const uint32_t> rows, int64_t* to);

/// Mixes each value and its tag into its row's hash.
void mix_values(std::span<uint64_t> hashes, const int64_t* values, const uint8_t* tags);

/// From now on, uses no vector instructions beyond those that every processor has.
void use_scalar_kernels();

/// How many bits are set in both.
uint64_t count_common(std::span<const uint64_t> a, const uint64_t* b);

} // namespace tacit::base
