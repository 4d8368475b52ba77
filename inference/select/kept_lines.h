// What a person has written or decided outlasts inference.
#pragma once

#include "inference/search/search.h"
#include "spec/file/spec.h"

#include <set>

namespace tacit::inference {

class KeptLines {
public:
  explicit KeptLines(const spec::Spec& old);

  /// Removes the findings that a kept line states already, or that were rejected. It compares
  /// simple claims, because more runs may fold them into other lines.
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
