// The hull starts with one equation for each monomial, which says that it is 0. When a point breaks
// some equations, the first of them is dropped, and a multiple of it is subtracted from each of the
// others so that they hold again. This is Gaussian elimination, one point at a time.
//
// The arithmetic is modulo a 61-bit prime, so nothing overflows. Small fractions are then recovered
// from the residues, and the caller checks each equation in exact arithmetic.
#include "inference/terms/hull.h"

#include "base/kernels.h"

#include <algorithm>
#include <numeric>

namespace tacit::inference {

using namespace base;
using namespace spec;

namespace {

constexpr uint64_t prime = (uint64_t{1} << 61U) - 1;
constexpr int64_t max_part = int64_t{1} << 30U; ///< of a fraction

uint64_t reduced(uint64_t value) {
  value = (value & prime) + (value >> 61U);
  return value >= prime ? value - prime : value;
}

uint64_t times(uint64_t a, uint64_t b) {
  const auto product = static_cast<unsigned __int128>(a) * b;
  return reduced(static_cast<uint64_t>(product & prime) + static_cast<uint64_t>(product >> 61U));
}

uint64_t folded(unsigned __int128 value) {
  return reduced(static_cast<uint64_t>(value & prime) +
                 static_cast<uint64_t>(value >> 61U & prime) +
                 static_cast<uint64_t>(value >> 122U));
}

uint64_t residue(Wide value) {
  const Wide size = value < 0 ? -value : value;
  const uint64_t rest =
      size >> 64U == 0 ? reduced(static_cast<uint64_t>(size)) : static_cast<uint64_t>(size % prime);
  return value < 0 ? reduced(prime - rest) : rest;
}

uint64_t inverse(uint64_t value) {
  uint64_t result = 1;
  for (uint64_t exponent = prime - 2; exponent != 0; exponent >>= 1U) {
    result = (exponent & 1U) != 0 ? times(result, value) : result;
    value = times(value, value);
  }
  return result;
}

/// The small numerator and positive denominator that have this residue, by Euclid's algorithm.
std::optional<std::pair<int64_t, int64_t>> fraction_of(uint64_t value) {
  std::pair<int64_t, int64_t> previous{prime, 0};
  std::pair<int64_t, int64_t> current{value, 1};
  while (current.first >= max_part) {
    const int64_t quotient = previous.first / current.first;
    previous = std::exchange(current, {previous.first - quotient * current.first,
                                       previous.second - quotient * current.second});
  }
  if (std::abs(current.second) >= max_part) {
    return std::nullopt;
  }
  return current.second < 0 ? std::pair(-current.first, -current.second) : current;
}

} // namespace

std::vector<Monomial> monomials_of(size_t coordinates, size_t degree) {
  std::vector<Monomial> monomials{{}};
  for (size_t i = 0; i < monomials.size() && monomials[i].size() < degree; ++i) {
    // Factors are listed highest first, which makes this order one that multiplying preserves.
    for (size_t next = 0; next < (monomials[i].empty() ? coordinates : monomials[i].back() + 1);
         ++next) {
      Monomial longer = monomials[i];
      longer.push_back(next);
      monomials.push_back(std::move(longer));
    }
  }
  return monomials;
}

Hull::Hull(std::vector<Monomial> monomials)
    : monomials_(std::move(monomials)), values_(monomials_.size()) {
  for (size_t i = 0; i < monomials_.size(); ++i) {
    basis_.push_back({{i, 1}});
  }
}

bool Hull::add(std::span<const Wide> point) {
  residues_.resize(point.size());
  std::ranges::transform(point, residues_.begin(), residue);
  for (size_t i = 0; i < monomials_.size(); ++i) {
    const Monomial& factors = monomials_[i];
    uint64_t value = factors.empty() ? 1 : residues_[factors[0]];
    for (size_t k = 1; k < factors.size(); ++k) {
      value = times(value, residues_[factors[k]]);
    }
    values_[i] = value;
  }
  residuals_.resize(basis_.size());
  for (size_t i = 0; i < basis_.size(); ++i) {
    // A product has 122 bits, so the sum is only folded when it is about to overflow.
    unsigned __int128 sum = 0;
    for (const auto& [monomial, coefficient] : basis_[i]) {
      sum = (sum >> 127U == 0 ? sum : folded(sum)) +
            static_cast<unsigned __int128>(coefficient) * values_[monomial];
    }
    residuals_[i] = folded(sum);
  }
  const auto broken = static_cast<size_t>(
      std::ranges::find_if(residuals_, [](uint64_t each) { return each != 0; }) -
      residuals_.begin());
  if (broken == basis_.size()) {
    return false;
  }

  for (size_t i = broken + 1; i < basis_.size(); ++i) {
    if (residuals_[i] == 0) {
      continue;
    }
    std::ranges::fill(values_, 0);
    for (const auto& [monomial, coefficient] : basis_[i]) {
      values_[monomial] = times(coefficient, residuals_[broken]);
    }
    const uint64_t factor = prime - residuals_[i];
    for (const auto& [monomial, coefficient] : basis_[broken]) {
      values_[monomial] = reduced(values_[monomial] + times(factor, coefficient));
    }
    basis_[i].clear();
    for (size_t monomial = 0; monomial < values_.size(); ++monomial) {
      if (values_[monomial] != 0) {
        basis_[i].emplace_back(monomial, values_[monomial]);
      }
    }
  }
  basis_.erase(basis_.begin() + static_cast<ptrdiff_t>(broken));
  known_equations_.clear();
  return true;
}

bool Hull::surely_holds_on(std::span<const Values* const> axes) {
  if (basis_.empty() || monomials_.back().size() > 1) {
    return basis_.empty();
  }
  const std::vector<std::vector<Summand>>& all =
      known_equations_.empty() ? known_equations_ = equations() : known_equations_;
  std::vector<int64_t> totals;
  return all.size() == basis_.size() &&
         std::ranges::all_of(all, [&](const std::vector<Summand>& equation) {
           totals.assign(axes[0]->size(), 0);
           Wide bound = 0;
           for (const auto& [coefficient, monomial] : equation) {
             const Values& axis = *axes[monomial[0]];
             const unsigned bits = add_scaled(totals, axis.values.data(), coefficient).bits;
             bound += Wide{std::abs(coefficient)} << (axis.wide.empty() ? bits : 64);
           }
           return bound <= INT64_MAX &&
                  std::equal(totals.data() + 1, totals.data() + totals.size(), totals.data());
         });
}

std::vector<std::vector<Hull::Summand>> Hull::equations() const {
  std::vector<std::vector<Summand>> all;
  std::vector<const Monomial*> leading;
  for (const Equation& equation : basis_) {
    const Monomial& last = monomials_[equation.back().first];
    if (std::ranges::any_of(leading, [&](const Monomial* each) {
          return std::ranges::includes(last, *each, std::greater());
        })) {
      continue;
    }
    leading.push_back(&last);
    const uint64_t scale = inverse(equation.back().second);
    std::vector<Summand> summands;
    std::vector<int64_t> denominators;
    int64_t common = 1;
    for (const auto& [monomial, coefficient] : equation) {
      if (monomial != 0 && common < max_part) {
        const auto [numerator, denominator] =
            fraction_of(times(coefficient, scale)).value_or(std::pair(0, max_part));
        summands.push_back({numerator, monomials_[monomial]});
        denominators.push_back(denominator);
        common = std::lcm(common, denominator);
      }
    }
    if (common < max_part && !summands.empty()) {
      for (size_t i = 0; i < summands.size(); ++i) {
        summands[i].coefficient *= common / denominators[i];
      }
      all.push_back(std::move(summands));
    }
  }
  return all;
}

} // namespace tacit::inference
