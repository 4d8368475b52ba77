// What is worth knowing about all the values of one term, or of a pair of terms. A summary is the
// same in whatever order its rows come, and can name the few rows that make it what it is.
#pragma once

#include "spec/logic/evaluator.h"

#include <array>

namespace tacit::inference {

/// The rows that changed a summary. Summarising only these gives the same summary.
using Witnesses = std::vector<uint32_t>;

inline constexpr spec::Wide beyond = spec::Wide{1} << 126U;

/// Replaces reals by integer *keys* that have the same order, so that one kind of summary serves
/// both. Every NaN becomes `nan_key`.
void make_keys(spec::Values& reals);
double real_of_key(spec::Wide key);
inline constexpr int64_t nan_key = INT64_MAX;

struct Range {
  spec::Wide least = beyond;
  spec::Wide greatest = -beyond;

  [[nodiscard]] bool is_empty() const { return least > greatest; }
  [[nodiscard]] bool is_single() const { return least == greatest; }
  bool operator==(const Range&) const = default;
};

Range extremes_of(const spec::Values& values);

struct ValueSummary {
  static constexpr size_t max_set_size = 8;
  static constexpr std::array<int, 4> small_moduli{3, 4, 5, 7};

  Range range;
  std::vector<spec::Wide>
      set;               ///< the distinct values, sorted; it stops growing at `max_set_size` + 1
  spec::Wide stride = 0; ///< the greatest common divisor of all differences
  bool has_zero = false;
  bool only_powers_of_two = true;
  /// For each modulus, a bit for each residue seen.
  std::array<uint8_t, small_moduli.size()> residues{};

  /// Adds the values, and returns the range of just those.
  Range add(const spec::Values& values, spec::Type type, Witnesses* witnesses = nullptr);
  [[nodiscard]] bool has_set() const { return set.size() <= max_set_size; }
};

/// For reals and addresses, `difference` holds only signs, and `sum` is 0. A NaN counts as both
/// signs.
struct PairSummary {
  Range difference;
  Range sum;
  bool any_equal = false;

  struct Side {
    const spec::Values& values;
    Range range;
  };
  void add(const Side& a, const Side& b, spec::Type type, Witnesses* witnesses = nullptr);
};

} // namespace tacit::inference
