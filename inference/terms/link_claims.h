// Enumerates the shape invariants that a linked type could have, before any sample is seen. Nothing
// is known of lists or trees as such: each claim is a template, filled in with the type's own
// links.
#pragma once

#include "inference/terms/candidate.h"

namespace tacit::inference {

struct LinkClaim {
  /// `a`, `b` and `c` stand for the claim's links.
  enum class Form : uint8_t {
    valid,          ///< valid(a)
    leads_back,     ///< a->b == this
    back_from_end,  ///< c == NULL ==> a->b == this
    back_by_either, ///< a->b == this || a->c == this
    agrees,         ///< a->b == c
    is_end,         ///< a->b == NULL
    is_last,        ///< c == last(a, b), or a->c
    ring,           ///< ring(a)
    acyclic,        ///< acyclic(a), or acyclic(a, b)
    unshared,       ///< incoming(a) <= 1, or with incoming(b) added
    count,          ///< n == nodes(a, ...)
    rises,          ///< c <= a->c, for a key c; or with last(a, b) for a
    falls,
  };

  Form form;
  std::string a;
  std::string b;
  std::string c;
  /// Variants of the claim, from the strongest to the weakest. Each has its premise in its claim.
  Candidates wordings;
};

/// `point` must be the `walk` point of a type.
std::vector<LinkClaim> link_claims(const trace::Point& point);

} // namespace tacit::inference
