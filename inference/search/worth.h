// How much a line would tell a reader, and how likely a fault is to break it. This is apart from
// whether it is true, and comes from the code: what the function touches, tests and stores.
#pragma once

#include "inference/search/claim.h"
#include "inference/search/surroundings.h"

namespace tacit::inference {

/// Lines of one kind are taken to share a risk, which the held-out folds measure.
struct LineKind {
  trace::PointKind point = trace::PointKind::entry;
  Topic topic = Topic::value;
  Source source = Source::none;
  bool is_about_inputs = false;
  bool is_about_a_character = false;
  bool is_in_code = false;
  Reason reason = Reason::samples;

  auto operator<=>(const LineKind&) const = default;
};

/// A line with less is neither printed nor enforced.
inline constexpr double least_worth = 0.2;

class Appraiser {
public:
  Appraiser(const trace::Point& point, const trace::Block& rows, const Surroundings& surroundings)
      : point_(point), surroundings_(surroundings), roles_(point, rows) {}

  /// About 1 for an equation that gives a result. 0 for a line that says nothing of the code.
  [[nodiscard]] double worth_of(const Candidate& candidate) const;
  [[nodiscard]] LineKind kind_of(const Candidate& candidate) const;
  [[nodiscard]] const Roles& roles() const { return roles_; }

private:
  [[nodiscard]] double of_a_frame(const Candidate& candidate) const;

  [[nodiscard]] double of_a_value(const Claim& claim) const;

  [[nodiscard]] double of_inputs(const Claim& claim) const;
  [[nodiscard]] double of_outputs(const Claim& claim) const;
  [[nodiscard]] bool is_kept_by_its_users(const Claim& claim) const;
  [[nodiscard]] double of_shared_state(const Claim& claim) const;
  [[nodiscard]] double of_premise(const Candidate& candidate) const;

  const trace::Point& point_;
  const Surroundings& surroundings_;
  Roles roles_;
};

} // namespace tacit::inference
