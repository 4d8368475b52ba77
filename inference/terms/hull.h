// The equations that all of some points satisfy: their affine hull, if the monomials have degree 1,
// and polynomial equations otherwise.
#pragma once

#include "spec/logic/evaluator.h"

namespace tacit::inference {

/// A product of coordinates, by their indices. The empty product is the constant 1.
using Monomial = std::vector<size_t>;

/// All monomials up to that degree, lowest first.
std::vector<Monomial> monomials_of(size_t coordinates, size_t degree);

class Hull {
public:
  explicit Hull(std::vector<Monomial> monomials);

  /// Returns whether the point broke an equation.
  bool add(std::span<const spec::Wide> point);
  [[nodiscard]] bool has_equations() const { return !basis_.empty(); }

  /// Returns true only if adding these points would break no equation that the first of them
  /// satisfies. `axes` has a column for each coordinate. This is far quicker than adding the
  /// points.
  [[nodiscard]] bool surely_holds_on(std::span<const spec::Values* const> axes);

  struct Summand {
    int64_t coefficient;
    Monomial monomial;
  };
  /// The left sides of the equations. Each sums to a constant, which the caller computes from any
  /// point. Its last summand is positive, and occurs in no other equation. Multiples of simpler
  /// equations, and equations with huge coefficients, are left out.
  [[nodiscard]] std::vector<std::vector<Summand>> equations() const;

private:
  using Equation = std::vector<std::pair<size_t, uint64_t>>; ///< by monomial, without zeros

  std::vector<Monomial> monomials_;
  std::vector<Equation> basis_;
  std::vector<uint64_t> values_;
  std::vector<uint64_t> residuals_;
  std::vector<uint64_t> residues_; ///< of the point's coordinates
  /// A cache, cleared when a point breaks an equation.
  std::vector<std::vector<Summand>> known_equations_;
};

} // namespace tacit::inference
