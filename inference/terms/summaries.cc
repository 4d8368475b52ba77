// Summaries are updated by scanning whole columns. Ranges come from vector scans. The slower
// properties, such as the set of values and their stride, are updated row by row, and only until no
// further value could change them.
#include "inference/terms/summaries.h"

#include "base/kernels.h"

#include <algorithm>
#include <cmath>

namespace tacit::inference {

using namespace base;
using namespace spec;

namespace {

Wide magnitude(Wide value) {
  return value < 0 ? -value : value;
}

Wide remainder(Wide a, Wide b) {
  // Division in 128 bits is several times slower.
  return a == static_cast<int64_t>(a) && b == static_cast<int64_t>(b)
             ? static_cast<int64_t>(a) % static_cast<int64_t>(b)
             : a % b;
}

Wide gcd(Wide a, Wide b) {
  while (b != 0) {
    a = std::exchange(b, remainder(a, b));
  }
  return a;
}

Range to_range(const Extremes& extremes) {
  return extremes.least > extremes.greatest ? Range{} : Range{extremes.least, extremes.greatest};
}

void extend(Range& range, Wide value) {
  if (value < range.least) [[unlikely]] {
    range.least = value;
  }
  if (value > range.greatest) [[unlikely]] {
    range.greatest = value;
  }
}

/// Looks from both ends, because that is where a value that drifts has its extremes.
template <typename Test>
void note_one(Witnesses* witnesses, size_t rows, Test test) {
  for (size_t i = 0; witnesses != nullptr && i < rows; ++i) {
    if (const size_t row = i % 2 == 0 ? i / 2 : rows - 1 - i / 2; test(row)) {
      witnesses->push_back(static_cast<uint32_t>(row));
      return;
    }
  }
}

/// `has` says whether a row has a value.
template <typename Has>
void merge(Range& range, const Range& more, Witnesses* witnesses, size_t rows, Has has) {
  if (more.least < range.least) {
    range.least = more.least;
    note_one(witnesses, rows, [&](size_t row) { return has(row, more.least); });
  }
  if (more.greatest > range.greatest) {
    range.greatest = more.greatest;
    note_one(witnesses, rows, [&](size_t row) { return has(row, more.greatest); });
  }
}

/// Returns whether the value changed the summary's arithmetic.
bool add_arithmetic(ValueSummary& summary, Wide value) {
  bool changed = false;
  if (summary.stride != 1) {
    const Wide stride = gcd(magnitude(value - summary.set[0]), summary.stride);
    changed = std::exchange(summary.stride, stride) != stride;
  }
  if (summary.only_powers_of_two && (value <= 0 || (value & (value - 1)) != 0)) {
    summary.only_powers_of_two = false;
    changed = true;
  }
  for (size_t i = 0; i < summary.residues.size(); ++i) {
    const int modulus = ValueSummary::small_moduli[i];
    if (summary.residues[i] != (1U << modulus) - 1) {
      const auto bit =
          static_cast<uint8_t>(1U << static_cast<int>(remainder(magnitude(value), modulus)));
      changed = changed || (summary.residues[i] & bit) == 0;
      summary.residues[i] |= bit;
    }
  }
  return changed;
}

/// Whether no value between these two could change more than the range.
bool is_settled(const ValueSummary& summary, const Range& range, Type type) {
  if (summary.has_set()) {
    const auto inside = std::ranges::count_if(
        summary.set, [&](Wide each) { return each >= range.least && each <= range.greatest; });
    return inside == range.greatest - range.least + 1;
  }
  bool settled = summary.has_zero || range.least > 0 || range.greatest < 0;
  for (size_t i = 0; i < summary.residues.size() && type == Type::integer; ++i) {
    settled = settled && summary.stride == 1 && !summary.only_powers_of_two &&
              summary.residues[i] == (1U << ValueSummary::small_moduli[i]) - 1;
  }
  return settled;
}

PairSummary scan_wide_pair(const Values& a, const Values& b) {
  const auto scan = [&](const auto* x, const auto* y) {
    PairSummary summary;
    for (size_t row = 0; row < a.size(); ++row) {
      if ((a.present[row] & b.present[row]) != 0) {
        extend(summary.difference, Wide{x[row]} - y[row]);
        extend(summary.sum, Wide{x[row]} + y[row]);
        summary.any_equal |= x[row] == y[row];
      }
    }
    return summary;
  };
  const auto against = [&](const auto* x) {
    return b.wide.empty() ? scan(x, b.values.data()) : scan(x, b.wide.data());
  };
  return a.wide.empty() ? against(a.values.data()) : against(a.wide.data());
}

bool is_narrow(const PairSummary::Side& side) {
  constexpr Wide limit = Wide{1} << 62U;
  return side.range.least > -limit && side.range.greatest < limit;
}

} // namespace

void make_keys(Values& reals) {
  for (int64_t& bits : reals.values) {
    bits = std::isnan(std::bit_cast<double>(bits)) ? nan_key
           : bits < 0                              ? -(bits & INT64_MAX)
                                                   : bits;
  }
}

double real_of_key(Wide key) {
  const auto size = std::bit_cast<double>(static_cast<int64_t>(magnitude(key)));
  return key < 0 ? -size : size;
}

Range extremes_of(const Values& values) {
  if (values.wide.empty()) {
    return to_range(scan_extremes(values.values, values.present.data()));
  }
  Range range;
  for (size_t row = 0; row < values.size(); ++row) {
    if (values.present[row] != 0) {
      extend(range, values.wide[row]);
    }
  }
  return range;
}

Range ValueSummary::add(const Values& values, Type type, Witnesses* witnesses) {
  const Range more = extremes_of(values);
  merge(range, more, witnesses, values.size(), [&](size_t row, Wide value) {
    return values.present[row] != 0 && values.at(row) == value;
  });
  bool settled = more.is_empty() || is_settled(*this, more, type);
  Wide previous = beyond;
  for (uint32_t row = 0; row < values.size() && !settled; ++row) {
    const Wide value = values.at(row);
    if (values.present[row] == 0 || std::exchange(previous, value) == value) {
      continue;
    }
    const auto place = std::ranges::lower_bound(set, value);
    if (place != set.end() && *place == value) {
      continue;
    }
    bool changed = has_set() || (value == 0 && !has_zero);
    // Any earlier value serves to measure the stride from, so the set is updated last.
    if (set.empty()) {
      set.push_back(value);
      add_arithmetic(*this, value);
    } else {
      changed = (type == Type::integer && add_arithmetic(*this, value)) || changed;
      if (has_set()) {
        set.insert(place, value);
      }
    }
    has_zero = has_zero || value == 0;
    if (changed && witnesses != nullptr) {
      witnesses->push_back(row);
    }
    settled = changed && is_settled(*this, more, type);
  }
  return more;
}

void PairSummary::add(const Side& a, const Side& b, Type type, Witnesses* witnesses) {
  if (a.range.is_empty() || b.range.is_empty()) {
    return;
  }
  const Values& x = a.values;
  const Values& y = b.values;
  const auto has_both = [&](size_t row) { return (x.present[row] & y.present[row]) != 0; };
  const auto difference_in = [&](size_t row) -> Range {
    const Wide gap = x.at(row) - y.at(row);
    if (type == Type::real && (x.values[row] == nan_key || y.values[row] == nan_key)) {
      return {-1, 1};
    }
    const Wide value = type == Type::integer || gap == 0 ? gap
                       : gap < 0 && type == Type::real   ? -1
                                                         : 1;
    return {value, value};
  };
  const auto is_equal = [&](size_t row) {
    return difference_in(row).least <= 0 && difference_in(row).greatest >= 0;
  };
  PairSummary more;
  if (type == Type::integer) {
    const bool is_known = a.range.least - b.range.greatest >= difference.least &&
                          a.range.greatest - b.range.least <= difference.greatest &&
                          a.range.least + b.range.least >= sum.least &&
                          a.range.greatest + b.range.greatest <= sum.greatest;
    if (is_known &&
        (any_equal || a.range.least > b.range.greatest || a.range.greatest < b.range.least)) {
      return;
    }
  } else if (any_equal && difference == Range{type == Type::real ? -1 : 0, 1}) {
    return;
  }
  if (type != Type::real && is_narrow(a) && is_narrow(b)) {
    const PairScan scan = scan_pair(x.values, x.present.data(), y.values.data(), y.present.data());
    more = {to_range(scan.difference), to_range(scan.sum), scan.any_equal};
    if (type == Type::address && !more.sum.is_empty()) {
      more = {{scan.any_equal ? 0 : 1, more.difference == Range{0, 0} ? 0 : 1}, {}, scan.any_equal};
    }
  } else if (type == Type::integer) {
    more = scan_wide_pair(x, y);
  } else {
    for (size_t row = 0; row < x.size(); ++row) {
      if (has_both(row)) {
        extend(more.difference, difference_in(row).least);
        extend(more.difference, difference_in(row).greatest);

        more.any_equal = more.any_equal || is_equal(row);
      }
    }
  }
  merge(difference, more.difference, witnesses, x.size(), [&](size_t row, Wide value) {
    return has_both(row) &&
           (difference_in(row).least == value || difference_in(row).greatest == value);
  });
  if (type == Type::integer) {
    merge(sum, more.sum, witnesses, x.size(),
          [&](size_t row, Wide value) { return has_both(row) && x.at(row) + y.at(row) == value; });
  }
  if (more.any_equal && !any_equal) {
    any_equal = true;
    note_one(witnesses, x.size(), [&](size_t row) { return has_both(row) && is_equal(row); });
  }
}

} // namespace tacit::inference
