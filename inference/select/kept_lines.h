// Carries over the lines that a person wrote, accepted, annotated or rejected when a spec is
// learned again.
#pragma once

#include "inference/search/search.h"
#include "spec/file/spec.h"

#include <set>

namespace tacit::inference {

class KeptLines {
public:
  explicit KeptLines(const spec::Spec& old);

  /// Removes the findings that a kept line already states, or that were rejected. It compares
  /// simple claims, because with more runs those may be combined into different lines.
  void remove_from(std::vector<Finding>& findings, const spec::Place& place);

  /// Adds the kept lines, with new evidence where there is some.
  void add_to(spec::Spec& spec) const;

private:
  using Claim = std::pair<spec::Place, std::string>;

  [[nodiscard]] spec::Invariant refreshed(spec::Invariant line) const;

  const spec::Spec& old_;
  std::map<Claim, std::optional<Finding>> claims_;
};

} // namespace tacit::inference
