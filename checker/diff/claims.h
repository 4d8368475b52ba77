// A spec's lines at one place, unfolded and bound, so that they can be reasoned about.
#pragma once

#include "spec/file/spec.h"

#include <set>

namespace tacit::checker {

/// Some of a spec's lines, by place. The spec must outlive it.
class Lines {
public:
  enum class Which : uint8_t { stated, enforced, with_rejected };
  explicit Lines(const spec::Spec& spec, Which which = Which::stated);

  [[nodiscard]] std::span<const spec::Invariant* const> at(const spec::Place& place) const;
  /// The same, where the place has a whole path for its file.
  [[nodiscard]] std::vector<const spec::Invariant*> matching(const spec::Place& place) const;
  /// The types that have lines, each with the fields that those name.
  [[nodiscard]] const std::map<std::string, std::set<trace::Path>>& types() const { return types_; }

private:
  std::map<spec::Place, std::vector<const spec::Invariant*>> lines_;
  std::map<std::string, std::set<trace::Path>> types_;
};

struct Claims {
  std::vector<spec::Expr> exprs;
  std::vector<const spec::Invariant*> lines; ///< that each comes from
  size_t own = 0;                            ///< how many, from the first, are not inherited
};

/// The unbound lines of the place and, for a function's, of its entry.
std::vector<spec::Expr> lines_around(const Lines& lines, const spec::Place& place);

/// A stand-in for the place's point, with the variables of `own` and of all that it inherits.
trace::Point stand_in_with(std::span<const Lines* const> specs, const spec::Place& place,
                           std::vector<spec::Expr> own);

/// The place's own claims, and then those that it inherits.
Claims claims_at(const Lines& lines, const spec::Place& place, const trace::Point& point);

} // namespace tacit::checker
