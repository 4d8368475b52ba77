// The equations that all of some points satisfy: their affine hull, if the monomials have degree 1,
// and polynomial equations otherwise.
#pragma once

#include "spec/logic/evaluator.h"

namespace tacit::inference {

/// The coordinates that are multiplied. The empty one is the constant 1.
using Monomial = std::vector<size_t>;

/// All up to a degree, lowest first.
std::vector<Monomial> monomials_of(size_t coordinates, size_t degree);

class Hull {
public:
  explicit Hull(std::vector<Monomial> monomials);

  /// Returns whether the point broke an equation.
  bool add(std::span<const spec::Wide> point);
  [[nodiscard]] bool has_equations() const { return !basis_.empty(); }

  /// Whether each equation is surely as true of all these points as of the first. `axes` has a
  /// column for each coordinate. This is far quicker than adding the points.
  [[nodiscard]] bool is_level_on(std::span<const spec::Values* const> axes);

  struct Summand {
    int64_t coefficient;
    Monomial monomial;
  };
  /// Each sums to a constant, which the caller takes from any point. Its last summand is in no
  /// other, and is positive. Multiples of simpler equations and huge coefficients are left out.
  [[nodiscard]] std::vector<std::vector<Summand>> equations() const;

private:
  using Equation = std::vector<std::pair<size_t, uint64_t>>; ///< by monomial, without zeros

  std::vector<Monomial> monomials_;
  std::vector<Equation> basis_;
  std::vector<uint64_t> values_;
  std::vector<uint64_t> residuals_;
  std::vector<uint64_t> residues_;                    ///< of the point's coordinates
  std::vector<std::vector<Summand>> known_equations_; ///< empty once a point has broken one
};

} // namespace tacit::inference
