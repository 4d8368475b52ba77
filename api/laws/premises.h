// Seeks the condition under which a conjecture holds.
#pragma once

#include "api/laws/conjecture.h"

namespace tacit::api {

struct PremiseSearch {
  std::span<const Case> held;
  std::span<const Case> broken;
  PremiseKind widest = PremiseKind::success;
  double least_excluded = 1; ///< the share of the broken cases
  /// Cases that differ little from the broken ones, and held. A premise that fits those by accident
  /// keeps out these too.
  std::span<const Case> mended;
};

/// The conjecture with one more premise, if one keeps out enough broken cases and lets in most of
/// the others that show something.
std::optional<Conjecture> with_premise(const Conjecture& conjecture, const PremiseSearch& search,
                                       FunctionCatalog& catalog, LawContext& context);

/// Whether those cases show something, so that it does not hold for a trivial reason.
bool has_witnesses(const Conjecture& conjecture, std::span<const Case> cases, LawContext& context);

} // namespace tacit::api
