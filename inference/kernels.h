// The scans that inference spends its time in, compiled for each instruction set.
#pragma once

#include <cstdint>
#include <span>

namespace tacit {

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

/// How many bits are set in both.
uint64_t count_common(std::span<const uint64_t> a, const uint64_t* b);

} // namespace tacit
