// What a person has written or decided outlasts inference.
#pragma once

#include "inference/search.h"
#include "spec/spec.h"

#include <set>

namespace tacit {

class KeptLines {
public:
  explicit KeptLines(const Spec& old);

  /// Removes the findings that a kept line states already, or that were rejected. It compares
  /// simple claims, because more runs may fold them into other lines.
  void remove_from(std::vector<Finding>& findings, const Place& place);

  /// Adds the kept lines, with new evidence where there is some.
  void add_to(Spec& spec) const;

private:
  using Claim = std::pair<Place, std::string>;

  [[nodiscard]] Invariant refreshed(Invariant line) const;

  const Spec& old_;
  std::map<Claim, std::optional<Finding>> claims_;
};

} // namespace tacit
