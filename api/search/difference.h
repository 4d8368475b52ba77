// Detects how two versions differ on a sequence, and shrinks a suspected difference to a short,
// valid witness.
#pragma once

#include "api/driver/runner.h"
#include "api/search/corpus.h"

namespace tacit::api {

struct Difference {
  enum class Kind : uint8_t { result, failure, cost, leak };
  Kind kind;
  CallIndex call; ///< the call where it shows, or the number of calls if it shows at the end
};

/// The old version must have ended well. `is_noise` selects the calls whose results are ignored.
std::optional<Difference> first_difference(const Sequence& sequence, const Outcome& was,
                                           const Outcome& now, const Library& library,
                                           const std::function<bool(CallIndex)>& is_noise);

struct Witness {
  Sequence sequence; ///< valid on the old version, with its cleanup
  Difference difference;
  Outcome was;
  Outcome now;
  bool is_unsteady = false; ///< the new version depends on unset or freed memory
};

class WitnessFinder {
public:
  /// Whether a sequence meets the preconditions in the library's specs.
  using IsAllowed = std::function<bool(const Sequence&)>;

  /// `limit` is the CPU time past which a sequence hangs.
  WitnessFinder(Runner& old, Runner& now, const Library& library, Corpus& corpus,
                std::chrono::milliseconds limit, IsAllowed is_allowed)
      : old_(old), now_(now), library_(library), corpus_(corpus), limit_(limit),
        is_allowed_(std::move(is_allowed)) {}

  /// Returns nothing if the difference is noise, or shows only under misuse.
  std::optional<Witness> examine(Sequence sequence, double seconds);

private:
  std::optional<Witness> compare(const Sequence& sequence, const Trial& trial, bool learns = false);
  bool is_fault_of_change(const Witness& witness, const Trial& trial);
  std::optional<Sequence> shorten(Sequence sequence, Difference::Kind kind, const Trial& trial,
                                  double seconds);
  std::optional<Witness> make_hang(Sequence sequence);

  Runner& old_;
  Runner& now_;
  const Library& library_;
  Corpus& corpus_;
  std::chrono::milliseconds limit_;
  IsAllowed is_allowed_;
};

} // namespace tacit::api
